((function_definition name: (_) @name) @test (#match? @name "^test"))
(function_definition name: (_) @name) @function

; By custom, capitals mark the variables that are more than scratch space.
((program [(variable_assignment name: (variable_name) @name) @field (declaration_command (variable_assignment name: (variable_name) @name) @field)])
  (#match? @name "^_*[A-Z][A-Z0-9_]*$"))
