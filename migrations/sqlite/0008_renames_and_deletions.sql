-- JSON: the names that the project had before. Every request reads those of all projects.
ALTER TABLE projects ADD COLUMN former_names TEXT;
CREATE INDEX renamed_projects ON projects (id) WHERE former_names IS NOT NULL;

-- What is left of a deleted chain. The root chain, which also has the tokens, seals these rows.
-- `review_id` is 0 for a project's own chain. `hashes` is JSON: that of each event, in order.
CREATE TABLE tombstones (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    project TEXT NOT NULL,
    review TEXT,
    hashes TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT NOT NULL,
    at INTEGER NOT NULL,
    seal_version INTEGER
) STRICT;
-- A new review's id must be above every one that was ever given.
CREATE INDEX tombstones_by_review ON tombstones (review_id);
