-- Every column is null in the rows that exist, so their seals hold, and no stored verdict changes.

-- The share of its agent's work that a result is, such as a shard.
ALTER TABLE results ADD COLUMN part TEXT;
-- JSON: who took the result back, when and why.
ALTER TABLE results ADD COLUMN retraction TEXT;
-- The position of the dismissed finding that this one was like, but not surely the same as.
ALTER TABLE findings ADD COLUMN resembles BIGINT;
-- JSON: the positions of the findings that keep the round from being approved.
ALTER TABLE rounds ADD COLUMN held_back_by TEXT;
-- JSON: hashes of the latest requests that had an idempotency key.
ALTER TABLE reviews ADD COLUMN receipts TEXT;
