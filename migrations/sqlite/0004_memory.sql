-- JSON: how the review stood when it was merged.
ALTER TABLE reviews ADD COLUMN "merge" TEXT;

-- The tables below are derived from the record, and are not sealed. `reviewdb rebuild` fills them.

-- Finds a project's findings by hashes of their file's name and of a few of their words. One file's
-- rows lie together, so a write touches few pages.
CREATE TABLE precedents (
    project_id INTEGER NOT NULL,
    file_key INTEGER NOT NULL,
    term_key INTEGER NOT NULL,
    finding_id INTEGER NOT NULL,
    words INTEGER NOT NULL,
    PRIMARY KEY (project_id, file_key, term_key, finding_id, words)
) STRICT, WITHOUT ROWID;

-- The remembered dismissals, each under the id of its finding's row.
CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    uuid TEXT NOT NULL,
    up_to INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX memories_by_project ON memories (project_id, id);
CREATE INDEX memories_by_uuid ON memories (uuid);

-- Each time that a memory dismissed a finding, under the id of that action's row.
-- `stands` is 1 while that finding is dismissed by it, and `listed` while the finding is listed.
CREATE TABLE recalls (
    id INTEGER PRIMARY KEY,
    memory TEXT NOT NULL,
    up_to INTEGER NOT NULL,
    stands INTEGER NOT NULL,
    listed INTEGER NOT NULL
) STRICT;
CREATE INDEX recalls_by_memory ON recalls (memory);

-- The files that the diffs of open and merged reviews rename.
CREATE TABLE renames (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    new_name TEXT NOT NULL,
    new_path TEXT NOT NULL,
    old_path TEXT NOT NULL
) STRICT;
CREATE INDEX renames_by_name ON renames (project_id, new_name, id);
