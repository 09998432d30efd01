((method name: (_) @name parameters: (_)? @parameters) @test
  (#match? @name "^test_"))

(method name: (_) @name parameters: (_)? @parameters) @function
(singleton_method name: (_) @name parameters: (_)? @parameters) @method

(class name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class
(module name: [(constant) @name (scope_resolution scope: (_)? @owner name: (_) @name)]) @class

((assignment left: (constant) @name right: (call receiver: (constant) @_maker method: (identifier) @_method)) @class
  (#any-of? @_maker "Struct" "Data" "Class")
  (#any-of? @_method "new" "define"))

((assignment left: (constant) right: (call receiver: (constant) @_maker arguments: (_ (simple_symbol) @name @field)))
  (#any-of? @_maker "Struct" "Data"))

(assignment left: (constant) @name) @variable

; Macros. rails.toml, gems.toml and mixins.py say what each one defines.

((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @field
  (#match? @_macro "^((|c|m|thread_m)attr_(reader|writer|accessor)|class_attribute|config_accessor)$"))

((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name @field))
  (#eq? @_macro "delegate"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (_) (simple_symbol) @name @field))
  (#any-of? @_macro "store_accessor" "def_delegators"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @field
  (#any-of? @_macro "belongs_to" "has_one" "has_many" "has_and_belongs_to_many" "has_one_attached" "has_many_attached"
    "has_rich_text" "attribute" "alias_attribute" "enum" "mount_uploader"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (pair key: (_) @name))) @field
  (#eq? @_macro "enum"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name . [(lambda) (call)])) @method
  (#eq? @_macro "scope"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name) block: (_)) @method
  (#any-of? @_macro "define_method" "define_singleton_method"))

((call method: (identifier) @_machine block: (_ body: (_
   (call method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @method)))
  (#any-of? @_machine "aasm" "state_machine")
  (#eq? @_macro "event"))

((class body: (_
   (call !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)) @field))
  (#any-of? @_macro "param" "option"))

; db/schema.rb

((call receiver: (_) @_schema block: (do_block body: (_
   (call method: (identifier) @_macro arguments: (argument_list . (string) @name) block: (_)) @class)))
  (#match? @_schema "^ActiveRecord::Schema")
  (#eq? @_macro "create_table"))

((call receiver: (_) @_schema block: (do_block body: (_ (call block: (do_block body: (_
   (call receiver: (identifier) method: (identifier) @_type arguments: (argument_list . (string) @name)) @field))))))
  (#match? @_schema "^ActiveRecord::Schema")
  (#not-match? @_type "(index|constraint)$"))

; Tests

((call method: (identifier) @_macro arguments: (argument_list . (_) @name) block: (_)) @group
  (#any-of? @_macro "describe" "context" "feature" "shared_examples" "shared_examples_for" "shared_context"
    "let" "let!" "subject" "subject!"))

((call !receiver method: (identifier) @name !arguments block: (_)) @group
  (#any-of? @name "subject" "subject!"))

((call !receiver method: (identifier) @name block: (_)) @group
  (#any-of? @name "before" "after" "around" "setup" "teardown"))

((call !receiver method: (identifier) @_macro arguments: (argument_list . (string) @name) block: (_)) @case
  (#any-of? @_macro "it" "test" "specify" "example" "scenario" "should"))

((call !receiver method: (identifier) @name !arguments block: (_)) @case
  (#any-of? @name "it" "specify"))
