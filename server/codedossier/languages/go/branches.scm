(if_statement alternative: (if_statement) @condition)
[(if_statement) (for_statement) (expression_case) (type_case) (communication_case)] @branch
["&&" "||"] @condition
