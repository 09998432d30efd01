((function_definition declarator: (function_declarator declarator: (identifier) @name parameters: (_) @parameters)) @test
  (#match? @name "^test_"))

; Each `*` or `&` in the result's type is one more node around the declarator.
((function_definition
  declarator: [
    (function_declarator declarator: (identifier) @name parameters: (_) @parameters)
    (_ (function_declarator declarator: (identifier) @name parameters: (_) @parameters))
    (_ (_ (function_declarator declarator: (identifier) @name parameters: (_) @parameters)))
    (function_declarator
      declarator: (parenthesized_declarator (_ (function_declarator declarator: (identifier) @name parameters: (_) @parameters))))
  ]) @function
  ; Where `#if` splits a statement, the grammar may take its rest for a function.
  (#not-any-of? @name "if" "for" "while" "switch"))

; What `old_style.py` makes of `main() {`, and what the grammar makes of `twice(n) {`.
((function_definition type: (_) @_type declarator: (identifier) @name) @function (#eq? @_type "I"))
((function_definition type: (type_identifier) @name declarator: (parenthesized_declarator (identifier)) @parameters) @function
  (#match? @name "^[a-z]"))

(preproc_function_def name: (_) @name parameters: (_) @parameters) @function
(preproc_def name: (_) @name value: (_)) @variable

(struct_specifier name: (type_identifier) @name body: (_)) @class
(union_specifier name: (type_identifier) @name body: (_)) @class
(enum_specifier name: (type_identifier) @name body: (_)) @class
(type_definition type: (_ !name body: (_)) declarator: (type_identifier) @name) @class

(enumerator name: (_) @name) @field
(field_declaration
  declarator: [
    (field_identifier) @name
    (pointer_declarator declarator: [(field_identifier) @name (pointer_declarator declarator: (field_identifier) @name)])
    (array_declarator declarator: (field_identifier) @name)
    (function_declarator declarator: (parenthesized_declarator (_ (field_identifier) @name)))
  ]) @field

(declaration
  declarator: (init_declarator
    declarator: [
      (identifier) @name
      (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])
    ])) @variable
(declaration
  (storage_class_specifier "static")
  declarator: [(identifier) @name (pointer_declarator (identifier) @name) (array_declarator declarator: (identifier) @name)]) @variable
