-- Up to `paused_histories`, these hold what git has committed, under git's own paths. The others tie that to the index.

CREATE TABLE commits (
    id INTEGER PRIMARY KEY,
    repository TEXT NOT NULL,
    sha BLOB NOT NULL,
    parents TEXT NOT NULL,      -- their ids, as JSON
    depth INTEGER NOT NULL,     -- one more than its deepest parent's
    author_time INTEGER NOT NULL,  -- both as git has them, in seconds since 1970
    commit_time INTEGER NOT NULL,
    time INTEGER NOT NULL,      -- when it was authored, put right where a clock was wrong
    order_time INTEGER NOT NULL,   -- the latest `time` among it and its ancestors
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    co_authors TEXT NOT NULL,   -- a line for each, as `name <email>`
    subject TEXT NOT NULL,
    body TEXT NOT NULL,         -- its start, less trailers
    picked_from BLOB,           -- the commit that `git cherry-pick -x` named
    reverts TEXT NOT NULL,      -- the commits that `git revert` named, separated by spaces
    tickets TEXT NOT NULL,      -- separated by spaces
    breadth INTEGER NOT NULL,   -- how many source files it modified
    is_dropped INTEGER NOT NULL DEFAULT 0,  -- no ancestor of the head, and kept until no history refers to it
    -- Its classification, which is made again when the rules behind it change.
    is_classified INTEGER NOT NULL DEFAULT 0,
    author TEXT NOT NULL DEFAULT '',
    people TEXT NOT NULL DEFAULT '',  -- a line for the author and for each co-author, bots aside
    is_fix INTEGER NOT NULL DEFAULT 0,
    discounted TEXT             -- why signals leave it out
);
CREATE INDEX commits_by_sha ON commits (sha);
CREATE INDEX commits_dropped ON commits (id) WHERE is_dropped;
CREATE INDEX commits_unclassified ON commits (repository) WHERE NOT is_classified;

-- The commits that each merge of a fix branch brought in.
CREATE TABLE fix_branches (
    commit_id INTEGER NOT NULL,
    merge INTEGER NOT NULL,
    PRIMARY KEY (commit_id, merge)
) WITHOUT ROWID;

-- Which commits gave a path a blob that none of their parents had there.
CREATE TABLE versions (
    key INTEGER NOT NULL,       -- a hash of repository, path and blob
    commit_id INTEGER NOT NULL,
    earlier BLOB NOT NULL,      -- the blob at that path in each parent, end to end; zeros where there was none
    PRIMARY KEY (key, commit_id)
) WITHOUT ROWID;

-- The history of one committed file and of its definitions. It depends on nothing but `origin` and its ancestors.
CREATE TABLE file_histories (
    repository TEXT NOT NULL,
    path TEXT NOT NULL,
    origin INTEGER NOT NULL,    -- the commit that made this version of the file
    is_whole INTEGER NOT NULL,  -- git had every object
    packed BLOB NOT NULL,
    UNIQUE (repository, path, origin)
);
CREATE INDEX file_histories_partial ON file_histories (repository) WHERE NOT is_whole;

-- File histories as far as a walk has come with them, so that one which is killed loses only seconds.
CREATE TABLE paused_histories (
    repository TEXT NOT NULL,
    path TEXT NOT NULL,
    origin INTEGER NOT NULL,
    is_whole INTEGER NOT NULL,
    packed BLOB NOT NULL,
    UNIQUE (repository, path)
);

CREATE TABLE traced_repositories (
    path TEXT PRIMARY KEY,
    state BLOB NOT NULL,        -- what all of this was made from
    head_time INTEGER,
    caveat TEXT                 -- why its history is missing or cut short
) WITHOUT ROWID;

CREATE TABLE traced_files (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    generation INTEGER NOT NULL,  -- the file's, when its histories were made
    basis TEXT NOT NULL,          -- what else they were made from
    revision INTEGER NOT NULL     -- the history revision that wrote them
);

-- The histories of a file and of its symbols. A row for each change would take ten times the room.
CREATE TABLE histories (
    file INTEGER PRIMARY KEY REFERENCES traced_files ON DELETE CASCADE,
    packed BLOB NOT NULL
);

-- The files in whose histories a commit stands.
CREATE TABLE changed_files (
    file INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    commit_id INTEGER NOT NULL,
    PRIMARY KEY (file, commit_id)
) WITHOUT ROWID;
CREATE INDEX changed_files_by_commit ON changed_files (commit_id);
