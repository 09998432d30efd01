(if_statement alternative: (if_statement) @condition)
[
  (if_statement) (for_statement) (foreach_statement) (while_statement) (do_statement) (switch_section)
  (switch_expression_arm) (catch_clause) (conditional_expression)
] @branch
(binary_expression operator: ["&&" "||" "??"] @condition)
