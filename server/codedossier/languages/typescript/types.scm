[
  (type_annotation)
  (type_predicate_annotation)
  (asserts_annotation)
  (type_parameters)
  (type_arguments)
  (implements_clause)
  (override_modifier)
  (function_signature)
] @type
(class_body (method_signature) @type . ";"? @type)
(export_statement (function_signature)) @type
(import_statement "type") @type
(statement_block [(type_alias_declaration) (interface_declaration)] @type)
(method_definition (accessibility_modifier) @type)
(public_field_definition [(accessibility_modifier) "readonly" "?" "!"] @type)
(optional_parameter "?" @type)
(required_parameter pattern: (this)) @type

(as_expression . (_) @value) @type
(satisfies_expression . (_) @value) @type
(non_null_expression "!" @type)

; A cast needs parentheses, and so does an arrow function's one parameter once it has a type.
(parenthesized_expression "(" @type [(as_expression) (satisfies_expression)] ")" @type)
(arrow_function parameters: (formal_parameters ["(" ")"] @type))
(formal_parameters "," @type . ")")

; These are nothing but types, so an edit to one is a change to it.
(program [(type_alias_declaration) (interface_declaration)] @kept)
(export_statement [(type_alias_declaration) (interface_declaration)] @kept)
[(ambient_declaration) (abstract_method_signature)] @kept

; The compiler tells decorators the types of what they decorate, and injection and validation rest on that.
(required_parameter decorator: (_)) @kept
(public_field_definition decorator: (_)) @kept
((method_definition name: (_) @_name parameters: (_ (required_parameter (accessibility_modifier)) @kept))
  (#eq? @_name "constructor"))
