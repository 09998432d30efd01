; TypeScript declares its fields. JavaScript often only assigns to them.
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @attribute
