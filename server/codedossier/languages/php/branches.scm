(else_clause (if_statement) @condition)
(else_if_clause) @condition
[
  (if_statement) (for_statement) (foreach_statement) (while_statement) (do_statement) (case_statement)
  (match_conditional_expression) (catch_clause) (conditional_expression)
] @branch
(binary_expression operator: ["&&" "||" "and" "or" "??"] @condition)
