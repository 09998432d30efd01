; Docstrings, and other strings that stand alone.
(block (string) @inert)
(module (string) @inert)

(typed_parameter ":" @type type: (_) @type)
(typed_default_parameter ":" @type type: (_) @type)
(function_definition "->" @type return_type: (_) @type)
(function_definition type_parameters: (_) @type)
(assignment ":" @type type: (_) @type)
(assignment type: (_) !right) @type

((call
  function: [(identifier) @_name (attribute object: (identifier) @_module attribute: (identifier) @_name)]
  arguments: (argument_list . (_) (_) @value .)) @type
  (#eq? @_name "cast")
  (#match? @_module "^_?(t|tp|typing\\w*)$"))

((decorated_definition (decorator [(identifier) @_name (attribute attribute: (identifier) @_name)])) @type
  (#eq? @_name "overload"))

((import_from_statement module_name: (_) @_module) @type
  (#any-of? @_module "typing" "typing_extensions"))
((import_statement name: [(dotted_name) @_module (aliased_import name: (_) @_module)]) @type
  (#eq? @_module "typing"))
((if_statement condition: (_) @_condition !alternative) @type
  (#match? @_condition "^(\\w+\\.)?TYPE_CHECKING$"))

; Annotating a signature often wraps it, and the formatter then adds a comma.
(parameters "," @type . ")")

; Data classes and models are built from the annotations of their fields.
(decorated_definition definition: (class_definition body: (block (assignment) @kept)))
(class_definition superclasses: (_) body: (block (assignment) @kept))

; Routes, commands, validators and dispatchers read the annotations of what they decorate.
((decorated_definition
  (decorator) @_decorator
  definition: (function_definition parameters: (_) @kept return_type: (_)? @kept))
  (#match? @_decorator "^@([\\w.]+\\.(get|post|put|patch|delete|websocket|api_route|command|callback|register|tool)|[\\w.]*(validate_call|validate_arguments|inject|beartype|typechecked))\\b"))
((type) @kept
  (#match? @kept "^(\\w+\\.)?Annotated\\["))

; Indentation says which block a statement is in.
(block (_) @statement)
