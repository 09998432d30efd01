(function_signature name: (_) @name parameters: (_) @parameters) @signature
(method_signature name: (_) @name parameters: (_) @parameters) @signature
(abstract_method_signature name: (_) @name parameters: (_) @parameters) @signature

(function_declaration name: (_) @name parameters: (_) @parameters) @function
(generator_function_declaration name: (_) @name parameters: (_) @parameters) @function
(method_definition name: (_) @name parameters: (_) @parameters) @method

(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function [(formal_parameters) (identifier)] @parameters "=>")
    (function_expression parameters: (_) @parameters)
    (generator_function parameters: (_) @parameters)
    (as_expression . (parenthesized_expression [(arrow_function) (function_expression)]))
    (satisfies_expression . (parenthesized_expression [(arrow_function) (function_expression)]))
  ]) @function

((variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments . [
      (arrow_function)
      (function_expression !name)
      (call_expression arguments: (arguments . [(arrow_function) (function_expression !name)]))
    ]))) @function
  (#any-of? @_wrapper "memo" "forwardRef" "observer" "useCallback"))

((export_statement "default" @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (_) @_wrapper)]
    arguments: (arguments . [(arrow_function) (function_expression !name)]))) @function
  (#any-of? @_wrapper "memo" "forwardRef" "observer"))

(public_field_definition
  name: (_) @name
  value: [
    (arrow_function [(formal_parameters) (identifier)] @parameters "=>")
    (function_expression parameters: (_) @parameters)
  ]) @method
(public_field_definition name: (_) @name type: (type_annotation (function_type parameters: (_) @parameters))) @method
(property_signature name: (_) @name type: (type_annotation (function_type parameters: (_) @parameters))) @method

(pair
  key: [(property_identifier) (string)] @name
  value: [
    (arrow_function [(formal_parameters) (identifier)] @parameters "=>")
    (function_expression parameters: (_) @parameters)
  ]) @method

((assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: [(arrow_function) (function_expression parameters: (_) @parameters)]) @method
  (#eq? @_prototype "prototype"))

(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] property: (_) @name)
  right: [(arrow_function parameters: (_) @parameters) (function_expression parameters: (_) @parameters)]) @function

(export_statement "default" @name value: [(arrow_function) (function_expression !name)]) @function
(export_statement "default" @name value: (class !name)) @class
(pair key: [(property_identifier) (string)] value: (function_expression name: (_) @name) @nothing)
(variable_declarator value: (function_expression name: (_) @name) @nothing)
(function_expression name: (_) @name parameters: (_) @parameters) @function

(class_declaration name: (_) @name) @class
(abstract_class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class)) @class
(class name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name) @class
(internal_module name: (identifier) @name) @class

((variable_declarator
  name: (identifier) @name
  value: [
    (call_expression function: (identifier) @_function)
    (member_expression object: (call_expression function: (identifier) @_function))
  ]) @nothing
  (#eq? @_function "require"))

(variable_declarator name: (identifier) @name) @variable
(public_field_definition name: (_) @name) @field
(interface_body (property_signature name: (_) @name) @field)
(type_alias_declaration value: (object_type (property_signature name: (_) @name) @field))
(enum_body [(property_identifier) @name (enum_assignment name: (_) @name)] @field)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @attribute

((call_expression
  function: [
    (identifier) @_function
    (member_expression object: (identifier) @_function)
    (call_expression function: (member_expression object: (identifier) @_function))
  ]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])) @group
  (#any-of? @_function "describe" "context" "suite"))

((call_expression
  function: [
    (identifier) @_function
    (member_expression object: (identifier) @_function)
    (call_expression function: (member_expression object: (identifier) @_function))
  ]
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])) @case
  (#any-of? @_function "it" "test"))

((call_expression
  function: [(identifier) @name (member_expression property: (_) @name)]
  arguments: (arguments [(arrow_function) (function_expression)])) @group
  (#any-of? @name "before" "beforeAll" "beforeEach" "after" "afterAll" "afterEach"))

(arguments [(arrow_function) (function_expression !name)] @name @handler)
