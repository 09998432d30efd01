(package_header (identifier) @path) @namespace
(import_header (identifier) @path (wildcard_import)) @wildcard
(import_header (identifier) @path (import_alias (_) @alias)?) @import
(type_alias (type_identifier) @declared (user_type) @type) @typedef

(object_literal) @class
(class_declaration "interface") @abstract
(delegation_specifier [(user_type) @base (_ (user_type) @base)])
(type_parameter (type_identifier) @declared) @local

[(class_declaration) (object_declaration) (function_declaration) (secondary_constructor) (property_declaration) (class_parameter) (enum_entry)] @exported
(_ (modifiers (visibility_modifier "private"))) @private
(_ (modifiers (visibility_modifier "internal"))) @internal
; A call binds to the `expect`, and one `actual` or another runs.
(source_file (_ (modifiers (platform_modifier "actual"))) @fallback)
(_ (modifiers [(member_modifier "override") (platform_modifier "actual")])) @override
((function_declaration (simple_identifier) @_name) @entry (#eq? @_name "main"))
(function_declaration (modifiers [(function_modifier "operator") (annotation)])) @entry

; The primary constructor has no symbol but that of its class.
(class_declaration (type_identifier) @declared (primary_constructor) @prototype)
(secondary_constructor) @constructor
(function_declaration receiver: (_ [(user_type) @extends (nullable_type (user_type) @extends)])) @function
(function_declaration (function_value_parameters) . [(user_type) (nullable_type)] @type) @function
(parameter (simple_identifier) @declared . (_) @type) @parameter
(class_parameter (simple_identifier) @declared . [(user_type) (nullable_type) (function_type) (type_modifiers)] @type) @attribute
(function_value_parameters (parameter) @optional . "=")
(class_parameter "=") @optional
((parameter_modifiers (parameter_modifier "vararg")) . (parameter) @rest)
(class_parameter (modifiers (parameter_modifier "vararg"))) @rest

(property_declaration (variable_declaration (simple_identifier) . (_) @type)) @variable
(property_declaration (variable_declaration) "=" . (_) @value) @variable
(property_declaration (variable_declaration) @ignore)
(variable_declaration (simple_identifier) @declared (_)? @type) @local
(catch_block (simple_identifier) @declared @local . (_) @type)
(anonymous_initializer) @prototype
[(lambda_literal) (anonymous_function) (for_statement) (control_structure_body) (catch_block)] @scope

(call_expression . (simple_identifier) @callee) @call
(call_expression . (navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @callee)) @ignore) @call
(call_expression (call_suffix (value_arguments) @arguments)) @call
(call_expression (call_suffix (annotated_lambda) @trailing)) @call
(call_expression . (call_expression) @call (call_suffix . (annotated_lambda) @trailing))
(constructor_invocation (user_type) @callee @constructs (value_arguments) @arguments @call)
(constructor_delegation_call ["this" "super"] @callee (value_arguments) @arguments) @call
(infix_expression . (_) @receiver . (simple_identifier) @callee . (_) @trailing) @call
(value_argument (simple_identifier) @label . "=") @keyword
(spread_expression) @spread

(navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @member)) @access
(directly_assignable_expression . (_) @receiver (navigation_suffix (simple_identifier) @member) .) @access @write
(directly_assignable_expression . (simple_identifier) @write .)
(callable_reference (type_identifier) @receiver (simple_identifier) @member) @access

(string_literal) @literal.String
(integer_literal) @literal.Int
(long_literal) @literal.Long
(boolean_literal) @literal.Boolean
((simple_identifier) @ignore (#eq? @ignore "it"))
(this_expression (type_identifier)) @ignore
[(this_expression) "this"] @self
[(super_expression) "super"] @super
(as_expression (_) @type .) @cast
[(value_argument) (parenthesized_expression) (postfix_expression) (nullable_type)] @same
[(simple_identifier) (user_type) (type_identifier) (interpolated_identifier)] @reference
