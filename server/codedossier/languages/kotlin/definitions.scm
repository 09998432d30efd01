((function_declaration (modifiers (annotation) @_annotation) (simple_identifier) @name (function_value_parameters) @parameters) @test
  (#match? @_annotation "^@[\\w.]*Test\\b"))

(function_declaration
  receiver: (_ [(user_type (type_identifier) @owner) (nullable_type (user_type (type_identifier) @owner))])
  (simple_identifier) @name
  (function_value_parameters) @parameters) @method
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters) @function
(secondary_constructor "constructor" @name (function_value_parameters) @parameters) @method

(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class

(class_parameter (binding_pattern_kind) (simple_identifier) @name . [(user_type) (nullable_type) (function_type) (type_modifiers)]) @field
(enum_entry (simple_identifier) @name) @field
(property_declaration (variable_declaration (simple_identifier) @name)) @variable
