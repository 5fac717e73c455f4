-- Seals of the second version hash a row's columns by name, and leave out those that are null. So a
-- later migration may add a column, as long as it leaves it null in the rows that exist.
--
-- `seal_version` is 2 in a row that was last written with such a seal, and null in an older one.
-- `digests` gets no such column: statistics are derived from the record, and are not sealed.
ALTER TABLE tokens ADD COLUMN seal_version INTEGER;
ALTER TABLE projects ADD COLUMN seal_version INTEGER;
ALTER TABLE reviews ADD COLUMN seal_version INTEGER;
ALTER TABLE rounds ADD COLUMN seal_version INTEGER;
ALTER TABLE results ADD COLUMN seal_version INTEGER;
ALTER TABLE documents ADD COLUMN seal_version INTEGER;
ALTER TABLE occurrences ADD COLUMN seal_version INTEGER;
ALTER TABLE declarations ADD COLUMN seal_version INTEGER;
ALTER TABLE findings ADD COLUMN seal_version INTEGER;
ALTER TABLE actions ADD COLUMN seal_version INTEGER;

-- A server of 0.1.0 that is still running would seal such a row in the first way, and `verify` would
-- call it altered for good. So once a chain has a newer event, that server's writes to it fail whole.
CREATE TRIGGER refuse_older_writer BEFORE INSERT ON events
WHEN substr(NEW.body, 1, 7) = '{"v":1,' AND (
    SELECT substr(body, 1, 7) <> '{"v":1,' FROM events
    WHERE review_id = NEW.review_id AND project_id = NEW.project_id ORDER BY id DESC LIMIT 1
)
BEGIN
    SELECT RAISE(FAIL, 'a newer reviewdb has written here; upgrade this server');
END;
