-- Not sealed, as a seal would outlive the secret. Events say when one was added or deleted.
-- `last_event` is how far the log has been turned into deliveries. No server sends to the receiver
-- before `busy_until`, as another is doing so, or a failure calls for a pause.
CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL,
    url TEXT NOT NULL,
    secret BLOB NOT NULL,
    subscription TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    disabled_at INTEGER,
    busy_until INTEGER NOT NULL
) STRICT;

-- The messages that have not arrived. `due_at` is null in one that has been given up.
CREATE TABLE deliveries (
    webhook TEXT NOT NULL,
    id TEXT NOT NULL,
    notice TEXT NOT NULL,
    failures INTEGER NOT NULL,
    due_at INTEGER,
    failed_at INTEGER,
    error TEXT,
    PRIMARY KEY (webhook, id)
) STRICT;
CREATE INDEX deliveries_by_time ON deliveries (webhook, due_at, id);
