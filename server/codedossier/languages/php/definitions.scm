((method_declaration name: (_) @name parameters: (_) @parameters) @test (#match? @name "^test"))
((method_declaration attributes: (_ (_ (attribute (name) @_attribute))) name: (_) @name parameters: (_) @parameters) @test
  (#eq? @_attribute "Test"))
(((comment) @_comment . (method_declaration name: (_) @name parameters: (_) @parameters) @test)
  (#match? @_comment "@test\\b"))

; Pest.
((function_call_expression function: (name) @_function
  arguments: (_ . (argument [(string) (encapsed_string)] @name) . (argument [(anonymous_function) (arrow_function)]))) @case
  (#any-of? @_function "it" "test"))
((function_call_expression function: (name) @_function arguments: (_ . (argument [(string) (encapsed_string)] @name))) @group
  (#eq? @_function "describe"))

(method_declaration name: (_) @name parameters: (_) @parameters) @method
(function_definition name: (_) @name parameters: (_) @parameters) @function

(scoped_call_expression arguments: (_ (argument [(anonymous_function) (arrow_function)] @name @handler)))

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class

(property_declaration (property_element name: (_ (name) @name))) @field
(property_promotion_parameter name: (variable_name (name) @name)) @attribute
(const_declaration (const_element . (name) @name)) @field
(enum_case name: (_) @name) @field
