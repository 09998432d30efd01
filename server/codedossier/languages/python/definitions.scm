(decorated_definition
  (decorator [(identifier) @_decorator (attribute attribute: (identifier) @_decorator)])
  definition: (function_definition name: (identifier) @name parameters: (parameters) @parameters) @signature
  (#eq? @_decorator "overload"))

((function_definition name: (identifier) @name parameters: (parameters) @parameters) @test
  (#match? @name "^test"))

(function_definition name: (identifier) @name parameters: (parameters) @parameters) @function

(class_definition name: (identifier) @name) @class

(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @variable

(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @variable

((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @name)) @attribute
  (#eq? @_self "self"))
