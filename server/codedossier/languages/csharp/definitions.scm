((method_declaration (attribute_list (attribute name: (_) @_attribute)) name: (_) @name parameters: (_) @parameters) @test
  (#match? @_attribute "(Fact|Theory|\\bTest|TestCase|TestCaseSource|TestMethod)(Attribute)?$"))

(method_declaration name: (_) @name parameters: (_) @parameters) @method
(constructor_declaration name: (_) @name parameters: (_) @parameters) @method
(destructor_declaration "~" @name) @method
(operator_declaration operator: _ @name parameters: (_) @parameters) @method
(conversion_operator_declaration "operator" @name parameters: (_) @parameters) @method
(indexer_declaration "this" @name parameters: (_) @parameters) @method
(local_function_statement name: (_) @name parameters: (_) @parameters) @function

; A property that runs code has a history and callers like any method.
(property_declaration name: (_) @name accessors: (_ (accessor_declaration body: (_)))) @method
(property_declaration name: (_) @name value: (arrow_expression_clause)) @method
(property_declaration name: (_) @name) @field
(event_declaration name: (_) @name) @field

((invocation_expression function: (member_access_expression name: (_) @_method)
  arguments: (_ (argument (lambda_expression) @name @handler))) (#match? @_method "^Map"))

; Razor's `@code` is read as a class without a name.
((class_declaration name: (_) @name) @class (#not-eq? @name "_"))
(struct_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(delegate_declaration name: (_) @name) @class

(field_declaration (variable_declaration (variable_declarator name: (_) @name) @field))
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name) @field))
(enum_member_declaration name: (_) @name) @field
(record_declaration (parameter_list (parameter name: (_) @name) @field))
