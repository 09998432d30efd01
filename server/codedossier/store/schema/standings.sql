-- Every signal over the whole workspace, a column to a row, for percentiles and for ranking.
CREATE TABLE standings (
    level TEXT NOT NULL,
    name TEXT NOT NULL,
    scale BLOB NOT NULL,  -- its percentiles among each group of peers
    data BLOB NOT NULL,
    UNIQUE (level, name)
);
