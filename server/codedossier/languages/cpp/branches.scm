(else_clause (if_statement) @condition)
[
  (if_statement) (for_statement) (for_range_loop) (while_statement) (do_statement) (case_statement value: (_))
  (catch_clause) (conditional_expression)
] @branch
(binary_expression operator: ["&&" "||" "and" "or"] @condition)
