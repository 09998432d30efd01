(model_block . (identifier) @name) @class
(enum_block . (identifier) @name) @class
(model_field field_name: (identifier) @name) @field
