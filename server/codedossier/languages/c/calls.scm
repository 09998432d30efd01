(preproc_include path: (string_literal) @path) @include
((preproc_arg) @unparsed)
(preproc_params (identifier) @declared @parameter)
([(preproc_params) (parameter_list)] @rest (#match? @rest "\\.\\.\\.\\s*\\)$"))

[(preproc_def) (preproc_function_def)] @global @private
([(enum_specifier) (type_definition type: (enum_specifier))] @unscoped (#not-match? @unscoped "^enum (class|struct)"))
(function_definition (storage_class_specifier "static")) @private
(declaration (storage_class_specifier "static")) @private
((function_definition declarator: [(identifier) @_name (_ declarator: (identifier) @_name)]) @entry
  (#match? @_name "^(w?main|WinMain|DllMain|LLVMFuzzer.*)$"))

; The type written before a function pointer is that of its result, so the declarator takes its place.
(field_declaration declarator: (function_declarator declarator: (parenthesized_declarator)) @type) @field
(parameter_declaration declarator: (function_declarator) @type) @parameter
(function_definition type: (_) @type) @function
(field_declaration type: (_) @type) @field
(type_definition type: (_) @type declarator: [(type_identifier) @declared (_ (type_identifier) @declared)]) @typedef

((parameter_declaration) @ignore (#eq? @ignore "void"))
; A lone name may be a macro for `void`.
(parameter_list . (parameter_declaration type: (type_identifier) !declarator) @optional .)
(parameter_declaration
  declarator: [
    (identifier) @declared
    (_ (identifier) @declared)
    (pointer_declarator (_ (identifier) @declared))
    (function_declarator (parenthesized_declarator (pointer_declarator (identifier) @declared)))
  ]) @parameter
(parameter_declaration type: (_) @type) @parameter
(function_definition declarator: (parenthesized_declarator (identifier) @declared @parameter))

(declaration type: (_) @type declarator: (init_declarator value: (_) @value)) @variable
(compound_statement
  (declaration
    type: (_) @type
    declarator: [(identifier) @declared (pointer_declarator (identifier) @declared) (array_declarator declarator: (identifier) @declared) (function_declarator declarator: (identifier) @declared)]) @variable)
(declaration declarator: (function_declarator declarator: (identifier) @ignore))
[(compound_statement) (for_statement)] @scope

(call_expression function: (identifier) @callee arguments: (_) @arguments) @call
(call_expression function: (field_expression argument: (_) @receiver field: (_) @callee) arguments: (_) @arguments) @call
(call_expression function: (field_expression) @ignore)
(field_expression argument: (_) @receiver field: (_) @member) @access
(assignment_expression left: (_) @write)

(cast_expression type: (_) @type) @cast
(type_descriptor type: (_) @value) @same
[(parenthesized_expression) (pointer_expression) (struct_specifier name: (_) !body)] @same
[(identifier) (type_identifier) (primitive_type)] @reference
