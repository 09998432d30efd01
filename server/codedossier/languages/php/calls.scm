(namespace_definition name: (_) @path body: (_)? @body) @namespace
(namespace_use_declaration (namespace_name) @prefix body: (_ (namespace_use_clause . (_) @path alias: (_)? @alias) @import))
(namespace_use_clause . (_) @path alias: (_)? @alias) @import
(namespace_name (name) @ignore)

(anonymous_class) @class
(interface_declaration) @abstract
[(base_clause (_) @base) (class_interface_clause (_) @base) (use_declaration [(name) (qualified_name)] @base)]

[
  (class_declaration) (interface_declaration) (trait_declaration) (enum_declaration) (enum_case) (function_definition)
  (method_declaration) (property_declaration) (property_promotion_parameter) (const_declaration)
] @exported
(_ (visibility_modifier "private")) @private
((method_declaration name: (_) @_name) @constructor (#eq? @_name "__construct"))
((method_declaration name: (_) @_name) @entry (#match? @_name "^__"))
(method_declaration attributes: (_)) @entry

(method_declaration return_type: (_) @type) @method
(function_definition return_type: (_) @type) @function
(property_declaration type: (_) @type) @field
(property_promotion_parameter type: (_)? @type name: (_) @declared) @attribute
[(simple_parameter type: (_)? @type name: (_) @declared) (variadic_parameter name: (_) @declared)] @parameter
[(simple_parameter default_value: (_)) (property_promotion_parameter default_value: (_))] @optional
(variadic_parameter) @rest

[(anonymous_function) (arrow_function)] @scope
(assignment_expression left: (variable_name) @declared right: (_) @value) @assignment
(foreach_statement "as" . [(variable_name) @declared @assignment (pair (variable_name) @declared .) @assignment])
(catch_clause type: (type_list . (_) @type .) name: (_) @declared @local)
(assignment_expression left: (_) @write)

(function_call_expression function: [(name) (qualified_name) (variable_name)] @callee arguments: (_) @arguments) @call
(member_call_expression object: (_) @receiver name: (name) @callee arguments: (_) @arguments) @call
(nullsafe_member_call_expression object: (_) @receiver name: (name) @callee arguments: (_) @arguments) @call
(scoped_call_expression scope: (_) @receiver name: (name) @callee arguments: (_) @arguments) @call
(object_creation_expression . [(name) (qualified_name)] @callee @constructs (arguments)? @arguments) @call
(argument name: (_) @label) @keyword
(variadic_unpacking) @spread

(member_access_expression object: (_) @receiver name: (name) @member) @access
(nullsafe_member_access_expression object: (_) @receiver name: (name) @member) @access
(class_constant_access_expression . (_) @receiver (name) @member .) @access
(scoped_property_access_expression scope: (_) @receiver name: (variable_name (name) @member)) @access
; `[$this, 'save']` is how a method is passed.
((array_creation_expression . (_ . (variable_name) @receiver .) . (_ . (string (string_content) @member) .) .) @access
  (#eq? @receiver "$this"))

((variable_name) @self (#eq? @self "$this"))
([(relative_scope) (name)] @self (#any-of? @self "self" "static"))
((relative_scope) @super (#eq? @super "parent"))
[(argument) (parenthesized_expression) (named_type) (optional_type) (clone_expression)] @same
[(name) (qualified_name) (variable_name)] @reference
