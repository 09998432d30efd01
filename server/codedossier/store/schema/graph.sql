-- A row for every file that the graph has seen. It outlives the file until the graph has noticed that it is gone.
CREATE TABLE graph_files (
    file INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    generation INTEGER NOT NULL,
    is_pending INTEGER NOT NULL  -- its calls are still to be linked
);
CREATE INDEX graph_files_pending ON graph_files (file) WHERE is_pending;

-- The links that the graph last saw of each file that has changed or gone since. They show what the change was.
CREATE TABLE superseded (
    file INTEGER PRIMARY KEY,
    links BLOB NOT NULL
);
CREATE TRIGGER supersede BEFORE DELETE ON contents
WHEN old.file IN (SELECT file FROM graph_files) AND old.file NOT IN (SELECT file FROM superseded)
BEGIN
    INSERT INTO superseded VALUES (old.file, old.links);
END;

-- Finds a declaration without knowing its file.
CREATE TABLE declared (
    name TEXT NOT NULL,
    namespace TEXT NOT NULL,
    file INTEGER NOT NULL,
    PRIMARY KEY (name, namespace, file)
) WITHOUT ROWID;

-- Sites outnumber everything else and are only ever read a file at a time, so they are packed.
-- Linking a file again deletes its row here, and with it its rows in the tables below.
CREATE TABLE linked (
    file INTEGER PRIMARY KEY REFERENCES graph_files ON DELETE CASCADE,
    resolved INTEGER NOT NULL,
    ambiguous INTEGER NOT NULL,
    external INTEGER NOT NULL,
    unresolved INTEGER NOT NULL,
    sites BLOB NOT NULL
);

-- What linking a file read from the workspace.
CREATE TABLE dependencies (
    file INTEGER PRIMARY KEY REFERENCES linked ON DELETE CASCADE,
    hashes BLOB NOT NULL
);

-- Keyed by file first, so that writes go to the end of the table and one index serves both deletes and callees.
CREATE TABLE edges (
    file INTEGER NOT NULL REFERENCES linked ON DELETE CASCADE,
    source INTEGER NOT NULL,
    relation INTEGER NOT NULL,
    target INTEGER NOT NULL,
    PRIMARY KEY (file, source, relation, target)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target, relation);

-- The names that a file uses without the graph knowing what they refer to.
CREATE TABLE loose_names (
    file INTEGER NOT NULL REFERENCES linked ON DELETE CASCADE,
    name TEXT NOT NULL,
    PRIMARY KEY (file, name)
) WITHOUT ROWID;
CREATE INDEX loose_names_by_name ON loose_names (name);

CREATE TABLE imports (
    file INTEGER NOT NULL REFERENCES linked ON DELETE CASCADE,
    target TEXT NOT NULL,          -- a path
    is_deferred INTEGER NOT NULL,  -- only for types, or inside functions
    PRIMARY KEY (file, target)
) WITHOUT ROWID;
CREATE INDEX imports_by_target ON imports (target);

-- What classes extend and files import outside the workspace.
CREATE TABLE libraries (
    file INTEGER NOT NULL REFERENCES linked ON DELETE CASCADE,
    source INTEGER NOT NULL,
    relation TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (file, source, relation, name)
) WITHOUT ROWID;

-- Symbols that may be used with no site to show for it.
CREATE TABLE implicit_uses (
    file INTEGER NOT NULL REFERENCES linked ON DELETE CASCADE,
    symbol INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (file, symbol)
) WITHOUT ROWID;
CREATE INDEX implicit_uses_by_symbol ON implicit_uses (symbol);

-- What each file says about routes, requests, hooks and the like, in the terms of ir/wiring.py.
CREATE TABLE wiring (
    file INTEGER PRIMARY KEY REFERENCES linked ON DELETE CASCADE,
    facts BLOB NOT NULL
);

-- The rest is joined from the wiring of all files. A resolved link is among the edges too.
CREATE TABLE links (
    file INTEGER PRIMARY KEY REFERENCES linked ON DELETE CASCADE,
    links BLOB NOT NULL
);

-- The candidates of ambiguous links.
CREATE TABLE rivals (
    file INTEGER NOT NULL REFERENCES links ON DELETE CASCADE,
    target INTEGER NOT NULL,
    PRIMARY KEY (file, target)
) WITHOUT ROWID;
CREATE INDEX rivals_by_target ON rivals (target);

CREATE TABLE routes (
    url TEXT NOT NULL,
    verb TEXT NOT NULL,
    handler INTEGER NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    is_test INTEGER NOT NULL,
    hooks BLOB NOT NULL
);
CREATE INDEX routes_by_handler ON routes (handler);

-- The words that each file has in its strings, or anywhere if it is not code, as packed keys.
CREATE TABLE quoted (
    file INTEGER PRIMARY KEY REFERENCES graph_files ON DELETE CASCADE,
    generation INTEGER NOT NULL,
    words BLOB NOT NULL
);
