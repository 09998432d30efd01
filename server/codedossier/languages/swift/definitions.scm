((class_declaration
  name: (user_type) @owner
  body: (_ (function_declaration "func" . (simple_identifier) @name) @test @parameters))
  (#match? @name "^test"))
((function_declaration "func" . (simple_identifier) @name) @test @parameters (#match? @name "^test"))
((function_declaration (modifiers (attribute) @_attribute) "func" . (simple_identifier) @name) @test @parameters
  (#match? @_attribute "^@Test\\b"))

; An extension is no symbol, so what it holds is named after the type that it extends.
(class_declaration
  name: (user_type) @owner
  body: (_ [
    (function_declaration "func" . _ @name) @method @parameters
    (init_declaration "init" @name) @method @parameters
    (property_declaration name: (pattern . (simple_identifier) @name .) computed_value: (_)) @method
    (property_declaration name: (pattern . (simple_identifier) @name .) !computed_value) @field
    (class_declaration name: (type_identifier) @name) @class
  ]))

(function_declaration "func" . _ @name) @function @parameters
(protocol_function_declaration "func" . _ @name) @method @parameters
(init_declaration "init" @name) @method @parameters
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name) @method @parameters

(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (type_identifier) @name) @class

(enum_entry name: (simple_identifier) @name) @field
(protocol_property_declaration name: (_ (simple_identifier) @name)) @field
(property_declaration name: (pattern . (simple_identifier) @name .) computed_value: (_)) @function
(property_declaration name: (pattern . (simple_identifier) @name .)) @variable
