[(if) (unless) (while) (until) (for) (when) (in_clause) (rescue) (conditional)] @branch
[(elsif) (if_modifier) (unless_modifier) (while_modifier) (until_modifier) (rescue_modifier)] @condition
["&&" "||" "and" "or"] @condition
