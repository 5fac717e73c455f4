-- JSON: how the review stood when it was merged.
ALTER TABLE reviews ADD COLUMN "merge" TEXT;

-- The tables below are derived from the record, and are not sealed. `reviewdb rebuild` fills them.

-- Finds a project's findings by hashes of their file's name and of a few of their words. One file's
-- rows lie together, so a write touches few pages.
CREATE TABLE precedents (
    project_id BIGINT NOT NULL,
    file_key BIGINT NOT NULL,
    term_key BIGINT NOT NULL,
    finding_id BIGINT NOT NULL,
    words BIGINT NOT NULL,
    PRIMARY KEY (project_id, file_key, term_key, finding_id, words)
);

-- The remembered dismissals, each under the id of its finding's row.
CREATE TABLE memories (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    uuid TEXT COLLATE "C" NOT NULL,
    up_to BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX memories_by_project ON memories (project_id, id);
CREATE INDEX memories_by_uuid ON memories (uuid);

-- Each time that a memory dismissed a finding, under the id of that action's row.
-- `stands` is 1 while that finding is dismissed by it, and `listed` while the finding is listed.
CREATE TABLE recalls (
    id BIGINT PRIMARY KEY,
    memory TEXT COLLATE "C" NOT NULL,
    up_to BIGINT NOT NULL,
    stands BIGINT NOT NULL,
    listed BIGINT NOT NULL
);
CREATE INDEX recalls_by_memory ON recalls (memory);

-- The files that the diffs of open and merged reviews rename.
CREATE TABLE renames (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    new_name TEXT COLLATE "C" NOT NULL,
    new_path TEXT NOT NULL,
    old_path TEXT NOT NULL
);
CREATE INDEX renames_by_name ON renames (project_id, new_name, id);
