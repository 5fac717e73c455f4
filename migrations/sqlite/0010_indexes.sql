-- Every index costs each write a page for each place in it that the write touches.
DROP INDEX findings_by_project;
DROP INDEX findings_by_severity;
DROP INDEX findings_by_status;
DROP INDEX findings_by_category;
CREATE INDEX findings_by_project ON findings (project_id, opened_at, id) WHERE listed = 1;
-- A list merges one run of this for each status and severity that it asks for.
CREATE INDEX findings_by_state ON findings (project_id, status, severity, opened_at, id) WHERE listed = 1;

-- Lists of reviews come in this order.
CREATE INDEX reviews_by_activity ON reviews (project_id, active_at, id);

-- Every review is listed in `outdated_reviews`, so its terms are indexed afresh.
DROP TABLE search;
DROP TABLE search_index;
DROP TABLE search_indexed;

-- Finds the ids of findings by their terms, and does not keep the terms themselves.
CREATE VIRTUAL TABLE search_index USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
-- Merging 16 segments at a time, not 4, copies each entry half as often. A search seeks to a page of the
-- index and then steps through it, so those are small.
INSERT INTO search_index (search_index, rank) VALUES ('automerge', 16), ('crisismerge', 64), ('pgsz', 1000);
-- The terms that wait for the index, between spaces. They replace those that it has of the same finding.
CREATE TABLE search_queue (id INTEGER PRIMARY KEY, terms TEXT NOT NULL) STRICT;
