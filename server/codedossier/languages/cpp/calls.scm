(namespace_definition name: (_) @path body: (_) @body) @namespace
(namespace_definition !name body: (_ (_) @private))
(using_declaration "namespace" (_) @path) @wildcard
(using_declaration (qualified_identifier) @path) @import
(alias_declaration name: (_) @declared type: (_) @type) @typedef

[(class_specifier body: (_) @open) (struct_specifier body: (_) @open)] @class
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(type_parameter_declaration (type_identifier) @declared) @local
[(template_declaration) (lambda_expression) (for_range_loop) (catch_clause)] @scope

; A prototype has the default arguments.
(field_declaration
  type: (_) @type
  declarator: [(function_declarator declarator: (field_identifier) @declared) (_ (function_declarator declarator: (field_identifier) @declared))]) @prototype
([
  (translation_unit (declaration declarator: [(function_declarator declarator: (identifier) @declared) (_ (function_declarator declarator: (identifier) @declared))]) @prototype)
  (declaration_list (declaration declarator: [(function_declarator declarator: (identifier) @declared) (_ (function_declarator declarator: (identifier) @declared))]) @prototype)
  (preproc_ifdef (declaration declarator: [(function_declarator declarator: (identifier) @declared) (_ (function_declarator declarator: (identifier) @declared))]) @prototype)
  (field_declaration_list (declaration declarator: (function_declarator declarator: (identifier) @declared)) @prototype)
])

(function_definition declarator: [(_ (virtual_specifier)) (_ (_ (virtual_specifier)))]) @override
(function_definition (delete_method_clause)) @ignore
(function_declarator declarator: [(qualified_identifier) @ignore (qualified_identifier name: (qualified_identifier) @ignore)])
; The compiler calls these where no name is written.
(function_definition !type) @kept
((function_definition declarator: (_) @_declarator) @kept (#match? @_declarator "^[^(]*\\boperator\\b"))

(optional_parameter_declaration declarator: [(identifier) @declared (_ (identifier) @declared)]) @parameter
(optional_parameter_declaration type: (_) @type) @parameter @optional

(variadic_parameter_declaration) @parameter @rest
(parameter_pack_expansion) @spread
(for_range_loop type: (_) @type declarator: [(identifier) @declared @local (_ (identifier) @declared) @local])

; `Cart cart(1)` and `new Cart(1)`
(declaration
  type: [(type_identifier) (template_type) (qualified_identifier)] @callee @constructs
  declarator: (init_declarator value: (argument_list) @arguments @call))
(new_expression type: [(type_identifier) (template_type) (qualified_identifier)] @callee @constructs arguments: (_)? @arguments) @call
(field_initializer (field_identifier) @reference @write)

; A smart pointer stands for what it points to, except in calls of its own methods.
((qualified_identifier name: (template_type name: (_) @_pointer arguments: (_ . (type_descriptor) @value))) @same
  (#match? @_pointer "^(unique|shared)_ptr$"))
((qualified_identifier name: (template_type name: (_) @_pointer) @ignore) (#match? @_pointer "^(unique|shared)_ptr$"))
((call_expression function: (field_expression operator: "." @receiver field: (_) @callee) arguments: (_) @arguments) @call
  (#any-of? @callee "get" "reset" "release")
  (#eq? @arguments "()"))
((call_expression
  function: [(template_function name: (_) @_maker arguments: (_ . (_) @type)) (_ name: (template_function name: (_) @_maker arguments: (_ . (_) @type)))]) @cast
  (#match? @_maker "^((static|dynamic|reinterpret|const)_cast|make_(unique|shared))$"))
(call_expression function: [(qualified_identifier) (template_function)] @callee arguments: (_) @arguments) @call

(string_literal) @literal.char
(this) @self
[(qualified_identifier) (template_type) (template_function)] @reference
