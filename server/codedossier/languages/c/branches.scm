(else_clause (if_statement) @condition)
[(if_statement) (for_statement) (while_statement) (do_statement) (case_statement value: (_)) (conditional_expression)] @branch
(binary_expression operator: ["&&" "||"] @condition)
