((function_declaration name: (_) @name parameters: (_) @parameters) @test
  (#match? @name "^(Test|Benchmark|Fuzz|Example)([^a-z]|$)")
  (#not-eq? @name "TestMain"))

; A test of one of testify's suites.
((method_declaration
  receiver: (parameter_list (parameter_declaration type: [(type_identifier) @owner (pointer_type (type_identifier) @owner)]))
  name: (_) @name
  parameters: (_) @parameters) @test
  (#match? @name "^Test")
  (#eq? @parameters "()"))

(function_declaration name: (_) @name parameters: (_) @parameters) @function

(method_declaration
  receiver: (parameter_list
    (parameter_declaration
      type: [
        (type_identifier) @owner
        (generic_type type: (_) @owner)
        (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])
      ]))
  name: (_) @name
  parameters: (_) @parameters) @method

(method_elem name: (_) @name parameters: (_) @parameters) @method

(short_var_declaration
  left: (expression_list . (identifier) @name .)
  right: (expression_list . (func_literal parameters: (_) @parameters) .)) @function

(type_spec name: (_) @name) @class
(type_alias name: (_) @name) @class

(field_declaration name: (_) @name type: (function_type parameters: (_) @parameters)) @method
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @name) @field)))

((var_spec (identifier) @name) @variable (#not-eq? @name "_"))
((const_spec (identifier) @name) @variable (#not-eq? @name "_"))

(argument_list (func_literal parameters: (_) @parameters) @name @handler)
