-- Derived from each review's record of its merge, under the review's id.
CREATE TABLE merges (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    merged_at INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    overridden INTEGER NOT NULL,
    passed_the_gate INTEGER NOT NULL,
    gravest_open INTEGER,
    record TEXT NOT NULL
) STRICT;
-- Merges, and the exceptions among them, are counted from this alone.
CREATE INDEX merges_by_project ON merges (project_id, merged_at, passed_the_gate, gravest_open);

-- The reviews whose derived rows are to be made again. Whoever opens the database to write does so.
CREATE TABLE outdated_reviews (id INTEGER PRIMARY KEY) STRICT;
INSERT INTO outdated_reviews SELECT id FROM reviews;
