-- Times are microseconds since 1970, severities rank from 0 (info) to 4 (critical), and flags are 0 or 1.
--
-- A row that belongs to a review has the id `review_id * 2^24 + position`. One range read loads a review, a write
-- needs no ids back from the database, and rows name each other by position. `reviewdb verify` checks these links.

-- One row. Writers take it last and hold it until they commit, so events become visible in the order of their ids.
CREATE TABLE event_counter (last_event BIGINT NOT NULL);
INSERT INTO event_counter VALUES (0);

-- One for each review, one for each project (review 0), and one for tokens (both 0).
CREATE TABLE chains (
    review_id BIGINT NOT NULL,
    project_id BIGINT NOT NULL,
    salt TEXT NOT NULL,
    length BIGINT NOT NULL,
    head TEXT NOT NULL,
    PRIMARY KEY (review_id, project_id)
);

-- `body` is hashed. `note` holds the words, which can be redacted.
CREATE TABLE events (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    prev_hash TEXT NOT NULL,
    hash TEXT NOT NULL,
    note TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX events_by_chain ON events (review_id, project_id, id);
CREATE INDEX events_by_project ON events (project_id, id);

-- Never deleted: one row is what shows that the database needs tokens.
CREATE TABLE tokens (
    id BIGINT PRIMARY KEY,
    name TEXT COLLATE "C" NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    project TEXT,
    agent TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT
);

CREATE TABLE projects (
    id BIGINT PRIMARY KEY,
    name TEXT COLLATE "C" NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    suppressions TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE SEQUENCE review_ids;
CREATE TABLE reviews (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL REFERENCES projects (id),
    name TEXT COLLATE "C" NOT NULL,
    title TEXT,
    url TEXT,
    author TEXT,
    state TEXT NOT NULL,
    dedup TEXT NOT NULL,
    verdict TEXT NOT NULL,
    open_findings BIGINT NOT NULL,
    total_findings BIGINT NOT NULL,
    documents BIGINT NOT NULL,
    version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    active_at BIGINT NOT NULL,
    UNIQUE (project_id, name)
);
CREATE INDEX reviews_by_project ON reviews (project_id, id);

CREATE TABLE rounds (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    "commit" TEXT,
    plan TEXT NOT NULL,
    diff TEXT,
    settings TEXT NOT NULL,
    suppressions TEXT NOT NULL,
    overridden TEXT,
    outcome TEXT NOT NULL,
    opened_at BIGINT NOT NULL
);

CREATE TABLE results (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    uuid TEXT COLLATE "C" NOT NULL UNIQUE,
    round BIGINT NOT NULL,
    agent TEXT NOT NULL,
    format TEXT NOT NULL,
    stated_verdict TEXT,
    summary TEXT,
    error TEXT,
    "commit" TEXT,
    model TEXT,
    duration_ms BIGINT,
    cost_usd DOUBLE PRECISION,
    at BIGINT NOT NULL,
    received_at BIGINT NOT NULL,
    submitted_by TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    raw BIGINT NOT NULL,
    "verbose" BIGINT,
    superseded_by BIGINT,
    warnings TEXT NOT NULL
);

-- Raw bodies and verbose Markdown, kept apart so that loading a review does not read them.
CREATE TABLE documents (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    body BYTEA NOT NULL
);

CREATE TABLE occurrences (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    uuid TEXT NOT NULL,
    result BIGINT NOT NULL,
    finding BIGINT NOT NULL,
    matched_by TEXT,
    match_score DOUBLE PRECISION,
    pointer TEXT NOT NULL,
    local_id TEXT,
    severity BIGINT NOT NULL,
    category TEXT NOT NULL,
    file TEXT NOT NULL,
    line BIGINT NOT NULL,
    end_line BIGINT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    suggestion TEXT NOT NULL,
    confidence TEXT,
    confidence_score DOUBLE PRECISION,
    scope TEXT,
    verify TEXT,
    see_verbose BIGINT,
    extra TEXT NOT NULL
);

CREATE TABLE declarations (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    result BIGINT NOT NULL,
    pointer TEXT NOT NULL,
    reference TEXT NOT NULL,
    of_round BIGINT,
    claim TEXT NOT NULL,
    note TEXT NOT NULL
);

CREATE TABLE findings (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    uuid TEXT COLLATE "C" NOT NULL UNIQUE,
    merged_into BIGINT,
    listed BIGINT NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    dismissal TEXT,
    severity BIGINT NOT NULL,
    category TEXT COLLATE "C" NOT NULL,
    file TEXT COLLATE "C" NOT NULL,
    lead BIGINT NOT NULL,
    agents TEXT NOT NULL,
    first_round BIGINT NOT NULL,
    last_round BIGINT NOT NULL,
    opened_at BIGINT NOT NULL,
    closed_at BIGINT,
    in_diff BIGINT,
    out_of_scope BIGINT NOT NULL,
    high_risk BIGINT NOT NULL,
    timeline TEXT NOT NULL
);
-- Each gives a page in order, so that a list reads about as many rows as it shows.
CREATE INDEX findings_by_time ON findings (opened_at, id);
CREATE INDEX findings_by_project ON findings (project_id, opened_at, id);
CREATE INDEX findings_by_severity ON findings (severity, opened_at, id);
CREATE INDEX findings_by_status ON findings (status, opened_at, id);
CREATE INDEX findings_by_category ON findings (category, opened_at, id);
CREATE INDEX findings_by_file ON findings (file, opened_at, id) INCLUDE (project_id, listed);

-- Where a finding sorted before an event moved it. A cursor from before that event still finds it there.
CREATE TABLE former_places (
    event_id BIGINT NOT NULL,
    finding_id BIGINT NOT NULL,
    severity BIGINT NOT NULL,
    opened_at BIGINT NOT NULL,
    PRIMARY KEY (event_id, finding_id)
);

CREATE TABLE actions (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    finding BIGINT NOT NULL,
    triage TEXT NOT NULL,
    round BIGINT NOT NULL,
    results_seen BIGINT NOT NULL,
    comment TEXT,
    actor TEXT NOT NULL,
    at BIGINT NOT NULL
);

-- What trends and statistics need to know of each review.
CREATE TABLE digests (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL,
    review_id BIGINT NOT NULL,
    body BYTEA NOT NULL
);

-- Each finding's terms. The service stems them, so that both databases find the same.
CREATE TABLE search (id BIGINT PRIMARY KEY, terms TEXT[] COLLATE "C" NOT NULL);
CREATE INDEX search_by_term ON search USING gin (terms);
-- With fewer statistics the planner takes a rare word for a common one, and walks every finding.
ALTER TABLE search ALTER COLUMN terms SET STATISTICS 500;

-- Compressing these costs more time than reading them whole.
ALTER TABLE digests ALTER COLUMN body SET STORAGE EXTERNAL;
ALTER TABLE digests SET (toast_tuple_target = 8160);

-- LZ4 is far quicker than the default method. A server built without LZ4 keeps it.
DO $$ BEGIN
    ALTER TABLE documents ALTER COLUMN body SET COMPRESSION lz4;
    ALTER TABLE events ALTER COLUMN body SET COMPRESSION lz4, ALTER COLUMN note SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
