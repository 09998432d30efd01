-- Every signal over the whole workspace, for percentiles and for ranking. A column is cut into pages at keys that
-- depend on no others, so an edit rewrites only the pages of what it changed.
CREATE TABLE signal_pages (
    level TEXT NOT NULL,
    name TEXT NOT NULL,
    page INTEGER NOT NULL,  -- the least key that it may hold
    data BLOB NOT NULL,     -- compressed
    UNIQUE (level, name, page)
);

-- Each signal's percentiles among each group of peers.
CREATE TABLE scales (
    level TEXT NOT NULL,
    name TEXT NOT NULL,
    scale BLOB NOT NULL,
    UNIQUE (level, name)
);

-- The symbol table of some recent generation, so that a new process need not read every symbol.
CREATE TABLE saved_symbol_table (
    layout INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    files BLOB NOT NULL,
    rows BLOB NOT NULL,
    passages BLOB NOT NULL
);

-- The coverage reports that the settings name.
CREATE TABLE coverage_reports (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,  -- changes whenever the content may have
    problem TEXT          -- why it is not used
) WITHOUT ROWID;

CREATE TABLE coverage (
    path TEXT NOT NULL,
    report TEXT NOT NULL REFERENCES coverage_reports ON DELETE CASCADE,
    blob TEXT NOT NULL,   -- the version of the file that the report describes; '' for one that the index never had
    lines BLOB NOT NULL,
    PRIMARY KEY (path, report)
) WITHOUT ROWID;
