((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (parameter_declaration) @owner . (parameter_declaration) @name .))) @test
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$"))

((function_definition declarator: (function_declarator declarator: (identifier) @name)) @nothing
  (#match? @name "^(TYPED_)?TEST(_[FP])?$"))
(function_definition
  declarator: [(function_declarator declarator: (_) @name) (_ (function_declarator declarator: (_) @name))]
  (delete_method_clause)) @nothing

; A method that is defined outside its class.
(function_definition
  declarator: [
    (function_declarator
      declarator: (qualified_identifier
        scope: (_) @owner
        name: [
          (identifier) @name (destructor_name) @name (operator_name) @name
          (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name)
        ])
      parameters: (_) @parameters)
    (_ (function_declarator
      declarator: (qualified_identifier
        scope: (_) @owner
        name: [
          (identifier) @name (destructor_name) @name (operator_name) @name
          (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name)
        ])
      parameters: (_) @parameters))
  ]) @method

(function_definition
  declarator: [
    (function_declarator declarator: [(field_identifier) (destructor_name) (operator_name)] @name parameters: (_) @parameters)
    (_ (function_declarator declarator: [(field_identifier) (operator_name)] @name parameters: (_) @parameters))
    (_ (_ (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters)))
  ]) @function

; A pure virtual method has no definition to stand for it.
(field_declaration
  declarator: [
    (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters)
    (_ (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters))
  ]
  default_value: (number_literal)) @method

(class_specifier name: [(type_identifier) @name (template_type name: (_) @name) (qualified_identifier scope: (_) @owner name: (type_identifier) @name)] body: (_)) @class
(struct_specifier name: [(template_type name: (_) @name) (qualified_identifier scope: (_) @owner name: (type_identifier) @name)] body: (_)) @class
(field_declaration declarator: (reference_declarator (field_identifier) @name)) @field
(declaration declarator: (init_declarator declarator: (reference_declarator (identifier) @name))) @variable
