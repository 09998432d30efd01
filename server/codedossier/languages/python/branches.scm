[(if_statement) (for_statement) (while_statement) (except_clause) (case_clause) (conditional_expression)] @branch
[(elif_clause) (boolean_operator) (for_in_clause) (if_clause)] @condition
