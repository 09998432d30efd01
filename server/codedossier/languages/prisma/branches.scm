; A schema has no branches.
