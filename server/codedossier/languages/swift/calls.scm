(import_declaration (identifier (_) @ignore))
(typealias_declaration name: (type_identifier) @declared "=" . (_) @type) @typedef

(class_declaration declaration_kind: "extension" name: (user_type) @path) @reopening
(class_declaration body: (_) @open) @class
(protocol_declaration body: (_) @open) @class @abstract
(inheritance_specifier inherits_from: (_) @base)
[(type_parameter . (type_identifier) @declared) (associatedtype_declaration . name: (type_identifier) @declared)] @local

(_ (modifiers (visibility_modifier ["public" "open"]))) @exported
[(enum_entry) (protocol_function_declaration) (protocol_property_declaration)] @exported
(class_declaration (modifiers (visibility_modifier "public")) declaration_kind: "extension" body: (_ (_) @exported))
(_ (modifiers (visibility_modifier ["private" "fileprivate"]))) @private
(_ (modifiers (member_modifier "override"))) @override
((_ (modifiers (attribute) @_attribute)) @entry (#match? @_attribute "^@(main|objc|IB|UIApplicationMain|NSApplicationMain)"))
[(deinit_declaration) (subscript_declaration)] @entry
((function_declaration "func" . _ @_name) @entry (#match? @_name "^(main$|\\W)"))

(init_declaration) @constructor
[(function_declaration "->" . (_) @type) (protocol_function_declaration "->" . (_) @type)] @function
(parameter . (simple_identifier) @label) @parameter
(parameter name: (simple_identifier) @declared) @parameter
(parameter [(user_type) (optional_type)] @type) @parameter
(_ (parameter) @optional . "=")
(parameter "...") @rest

(property_declaration (type_annotation (_) @type .) computed_value: (_)) @function @getter
[(property_declaration (type_annotation (_) @type .)) (protocol_property_declaration (type_annotation (_) @type .))] @variable
(property_declaration value: (_) @value) @variable
; In `if let cart = load()`, the name comes before its value.
(_ bound_identifier: (simple_identifier) @declared . "=" . (_) @bound)
(property_declaration name: (pattern . (simple_identifier) .) @ignore)
(pattern bound_identifier: (simple_identifier) @declared) @local
(lambda_parameter name: (simple_identifier) @declared [(user_type) (optional_type)]? @type) @local
[(lambda_literal) (if_statement) (for_statement) (switch_entry) (catch_block)] @scope

; The grammar reads `a[0]` and `defer {}` as calls, and takes the `a + f` of `a + f()` for what is called.
((call_expression (call_suffix) @_suffix) @ignore (#match? @_suffix "^\\["))
((call_expression . (simple_identifier) @_name) @ignore (#eq? @_name "defer"))
(call_expression . (simple_identifier) @callee) @call
(call_expression . (navigation_expression target: (_) @receiver suffix: (_ (simple_identifier) @callee)) @ignore) @call
(call_expression . (prefix_expression operation: "." @receiver target: (simple_identifier) @callee)) @call
(call_expression . [(prefix_expression target: (simple_identifier) @callee) (_ rhs: (simple_identifier) @callee)]) @call
(call_expression (call_suffix (value_arguments) @arguments)) @call
(call_expression (call_suffix (lambda_literal) @trailing)) @call
(call_expression . (call_expression) @call (call_suffix . (lambda_literal) @trailing))
(constructor_expression constructed_type: (user_type) @callee @constructs (constructor_suffix (value_arguments) @arguments)) @call
(value_argument name: (_) @label) @keyword

(navigation_expression target: (_) @receiver suffix: (_ (simple_identifier) @member)) @access
(prefix_expression operation: "." @receiver target: (simple_identifier) @member) @access
(pattern "." @receiver . (simple_identifier) @member) @access
(directly_assignable_expression (_) @write)

(line_string_literal) @literal.String
(integer_literal) @literal.Int
((simple_identifier) @ignore (#match? @ignore "^\\$\\d"))
(self_expression) @self
([(simple_identifier) (user_type)] @self (#eq? @self "Self"))
(super_expression) @super
(as_expression (_) @type .) @cast
(postfix_expression target: (_) @value) @same
[(value_argument) (optional_type) (try_expression) (await_expression) (existential_type) (opaque_type) (tuple_expression . (_) .)] @same
[(simple_identifier) (user_type)] @reference
