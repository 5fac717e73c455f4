-- Where this is set, `body` is compressed with raw deflate, and inflates to so many bytes.
ALTER TABLE documents ADD COLUMN inflated_size BIGINT;
-- Where this is set, it is raw deflate, and inflates to what follows `body` in the hashed text.
ALTER TABLE events ADD COLUMN deflated_rest BYTEA;
-- What is deflated gains nothing from being compressed again, or moved out of its row.
ALTER TABLE documents SET (toast_tuple_target = 8160);
ALTER TABLE events SET (toast_tuple_target = 8160);

-- One row for each redaction or deletion whose text may still lie in free pages.
CREATE TABLE uncompacted (id TEXT PRIMARY KEY);
-- An earlier release may have left some.
INSERT INTO uncompacted SELECT '00000000-0000-0000-0000-000000000000' FROM event_counter WHERE last_event > 0;
