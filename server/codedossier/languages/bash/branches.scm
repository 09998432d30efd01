[(if_statement) (for_statement) (c_style_for_statement) (while_statement) (case_item)] @branch
[(elif_clause) "&&" "||"] @condition
