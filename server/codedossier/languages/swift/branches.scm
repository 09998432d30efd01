(if_statement (else) . (if_statement) @condition)
[
  (if_statement) (guard_statement) (for_statement) (while_statement) (repeat_while_statement)
  (switch_entry (switch_pattern)) (catch_block) (ternary_expression)
] @branch
["&&" "||" "??"] @condition
