-- Where this is set, `body` is compressed with raw deflate, and inflates to so many bytes.
ALTER TABLE documents ADD COLUMN inflated_size BIGINT;

-- One row for each redaction or deletion whose text may still lie in free pages.
CREATE TABLE uncompacted (id TEXT PRIMARY KEY);
