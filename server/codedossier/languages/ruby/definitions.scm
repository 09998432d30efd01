((method name: (_) @name parameters: (_)? @parameters) @test
  (#match? @name "^test_"))

(method name: (_) @name parameters: (_)? @parameters) @function
(singleton_method name: (_) @name parameters: (_)? @parameters) @method

(class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class

(assignment left: (constant) @name) @variable

((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @field
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor"))

((call method: (identifier) @_macro arguments: (argument_list . (_) @name) block: (_)) @group
  (#any-of? @_macro "describe" "context" "feature" "shared_examples" "shared_examples_for" "shared_context"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (string) @name) block: (_)) @case
  (#any-of? @_macro "it" "test" "specify" "scenario" "should"))

((call !receiver method: (identifier) @name !arguments block: (_)) @case
  (#any-of? @name "it" "specify"))
