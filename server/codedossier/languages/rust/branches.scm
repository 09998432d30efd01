(else_clause (if_expression) @condition)
[(if_expression) (for_expression) (while_expression) (loop_expression) (match_arm) (let_declaration alternative: (_))] @branch
(binary_expression operator: ["&&" "||"] @condition)
(let_chain "&&" @condition)
