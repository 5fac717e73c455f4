-- Derived from each review's record of its merge, under the review's id.
CREATE TABLE merges (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    merged_at BIGINT NOT NULL,
    verdict TEXT NOT NULL,
    overridden BIGINT NOT NULL,
    passed_the_gate BIGINT NOT NULL,
    gravest_open BIGINT,
    record TEXT NOT NULL
);
-- Merges, and the exceptions among them, are counted from this alone.
CREATE INDEX merges_by_project ON merges (project_id, merged_at, passed_the_gate, gravest_open);

-- The reviews whose derived rows are to be made again. Whoever opens the database to write does so.
CREATE TABLE outdated_reviews (id BIGINT PRIMARY KEY);
INSERT INTO outdated_reviews SELECT id FROM reviews;
