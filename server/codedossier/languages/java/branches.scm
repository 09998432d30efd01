(if_statement alternative: (if_statement) @condition)
[
  (if_statement) (for_statement) (enhanced_for_statement) (while_statement) (do_statement)
  (switch_block_statement_group) (switch_rule) (catch_clause) (ternary_expression)
] @branch
["&&" "||"] @condition
