(if_expression alternative: (control_structure_body . (if_expression) @condition))
[
  (if_expression) (for_statement) (while_statement) (do_while_statement) (when_entry (when_condition)) (catch_block)
] @branch
["&&" "||" "?:"] @condition
