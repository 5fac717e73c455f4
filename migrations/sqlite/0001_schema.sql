-- Times are microseconds since 1970, severities rank from 0 (info) to 4 (critical), and flags are 0 or 1.
--
-- A row that belongs to a review has the id `review_id * 2^24 + position`. One range read loads a review, a write
-- needs no ids back from the database, and rows name each other by position. `reviewdb verify` checks these links.

-- One row. Writers take it last and hold it until they commit, so events become visible in the order of their ids.
CREATE TABLE event_counter (last_event INTEGER NOT NULL) STRICT;
INSERT INTO event_counter VALUES (0);

-- One for each review, one for each project (review 0), and one for tokens (both 0).
CREATE TABLE chains (
    review_id INTEGER NOT NULL,
    project_id INTEGER NOT NULL,
    salt TEXT NOT NULL,
    length INTEGER NOT NULL,
    head TEXT NOT NULL,
    PRIMARY KEY (review_id, project_id)
) STRICT;

-- `body` is hashed. `note` holds the words, which can be redacted.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    prev_hash TEXT NOT NULL,
    hash TEXT NOT NULL,
    note TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_chain ON events (review_id, project_id, id);
CREATE INDEX events_by_project ON events (project_id, id);

-- Never deleted: one row is what shows that the database needs tokens.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    project TEXT,
    agent TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    revoked_at INTEGER
) STRICT;

CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    suppressions TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    name TEXT NOT NULL,
    title TEXT,
    url TEXT,
    author TEXT,
    state TEXT NOT NULL,
    dedup TEXT NOT NULL,
    verdict TEXT NOT NULL,
    open_findings INTEGER NOT NULL,
    total_findings INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    version INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL,
    UNIQUE (project_id, name)
) STRICT;
CREATE INDEX reviews_by_project ON reviews (project_id, id);

CREATE TABLE rounds (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    "commit" TEXT,
    plan TEXT NOT NULL,
    diff TEXT,
    settings TEXT NOT NULL,
    suppressions TEXT NOT NULL,
    overridden TEXT,
    outcome TEXT NOT NULL,
    opened_at INTEGER NOT NULL
) STRICT;

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    uuid TEXT NOT NULL UNIQUE,
    round INTEGER NOT NULL,
    agent TEXT NOT NULL,
    format TEXT NOT NULL,
    stated_verdict TEXT,
    summary TEXT,
    error TEXT,
    "commit" TEXT,
    model TEXT,
    duration_ms INTEGER,
    cost_usd REAL,
    at INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    submitted_by TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    raw INTEGER NOT NULL,
    "verbose" INTEGER,
    superseded_by INTEGER,
    warnings TEXT NOT NULL
) STRICT;

-- Raw bodies and verbose Markdown, kept apart so that loading a review does not read them.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    body BLOB NOT NULL
) STRICT;

CREATE TABLE occurrences (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    uuid TEXT NOT NULL,
    result INTEGER NOT NULL,
    finding INTEGER NOT NULL,
    matched_by TEXT,
    match_score REAL,
    pointer TEXT NOT NULL,
    local_id TEXT,
    severity INTEGER NOT NULL,
    category TEXT NOT NULL,
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    suggestion TEXT NOT NULL,
    confidence TEXT,
    confidence_score REAL,
    scope TEXT,
    verify TEXT,
    see_verbose INTEGER,
    extra TEXT NOT NULL
) STRICT;

CREATE TABLE declarations (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    result INTEGER NOT NULL,
    pointer TEXT NOT NULL,
    reference TEXT NOT NULL,
    of_round INTEGER,
    claim TEXT NOT NULL,
    note TEXT NOT NULL
) STRICT;

CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    uuid TEXT NOT NULL UNIQUE,
    merged_into INTEGER,
    listed INTEGER NOT NULL,
    status TEXT NOT NULL,
    dismissal TEXT,
    severity INTEGER NOT NULL,
    category TEXT NOT NULL,
    file TEXT NOT NULL,
    lead INTEGER NOT NULL,
    agents TEXT NOT NULL,
    first_round INTEGER NOT NULL,
    last_round INTEGER NOT NULL,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER,
    in_diff INTEGER,
    out_of_scope INTEGER NOT NULL,
    high_risk INTEGER NOT NULL,
    timeline TEXT NOT NULL
) STRICT;
-- Each gives a page in order, so that a list reads about as many rows as it shows.
CREATE INDEX findings_by_time ON findings (opened_at, id);
CREATE INDEX findings_by_project ON findings (project_id, opened_at, id, severity, category, file);
CREATE INDEX findings_by_severity ON findings (severity, opened_at, id);
CREATE INDEX findings_by_status ON findings (status, opened_at, id);
CREATE INDEX findings_by_category ON findings (category, opened_at, id);
CREATE INDEX findings_by_file ON findings (file, opened_at, id, project_id, listed);

-- Where a finding sorted before an event moved it. A cursor from before that event still finds it there.
CREATE TABLE former_places (
    event_id INTEGER NOT NULL,
    finding_id INTEGER NOT NULL,
    severity INTEGER NOT NULL,
    opened_at INTEGER NOT NULL,
    PRIMARY KEY (event_id, finding_id)
) STRICT;

CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    finding INTEGER NOT NULL,
    triage TEXT NOT NULL,
    round INTEGER NOT NULL,
    results_seen INTEGER NOT NULL,
    comment TEXT,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL
) STRICT;

-- What trends and statistics need to know of each review.
CREATE TABLE digests (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL,
    review_id INTEGER NOT NULL,
    body BLOB NOT NULL
) STRICT;

-- Each finding's terms, between spaces. The service stems them, so that both databases find the same.
-- New terms replace the row, under a higher `entry`.
CREATE TABLE search (entry INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE, terms TEXT NOT NULL) STRICT;

-- Holds the entries up to `up_to`. It is only added to, as a replaced entry no longer leads to a row.
CREATE VIRTUAL TABLE search_index USING fts5 (terms, content = '', columnsize = 0, detail = none, tokenize = ascii);
-- Merging 16 segments at a time, not 4, copies each entry half as often.
INSERT INTO search_index (search_index, rank) VALUES ('automerge', 16), ('crisismerge', 64);
CREATE TABLE search_indexed (up_to INTEGER NOT NULL) STRICT;
INSERT INTO search_indexed VALUES (0);
