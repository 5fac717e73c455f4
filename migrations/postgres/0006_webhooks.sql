-- Not sealed, as a seal would outlive the secret. Events say when one was added or deleted.
-- `last_event` is how far the log has been turned into deliveries. No server sends to the receiver
-- before `busy_until`, as another is doing so, or a failure calls for a pause.
CREATE TABLE webhooks (
    id TEXT COLLATE "C" PRIMARY KEY,
    project_id BIGINT NOT NULL,
    url TEXT NOT NULL,
    secret BYTEA NOT NULL,
    subscription TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    disabled_at BIGINT,
    busy_until BIGINT NOT NULL
);

-- The messages that have not arrived. `due_at` is null in one that has been given up.
CREATE TABLE deliveries (
    webhook TEXT COLLATE "C" NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
    notice TEXT NOT NULL,
    failures BIGINT NOT NULL,
    due_at BIGINT,
    failed_at BIGINT,
    error TEXT,
    PRIMARY KEY (webhook, id)
);
CREATE INDEX deliveries_by_time ON deliveries (webhook, due_at, id);
