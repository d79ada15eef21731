-- +goose Up
CREATE TABLE runs (
    id      TEXT PRIMARY KEY,
    repo    TEXT NOT NULL,
    started BIGINT NOT NULL
);
CREATE INDEX runs_by_repo ON runs (repo, started);

CREATE TABLE events (
    seq    BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run    TEXT COLLATE "C" NOT NULL,
    sprint TEXT NOT NULL,
    thread TEXT COLLATE "C" NOT NULL,
    at     BIGINT NOT NULL,
    kind   TEXT NOT NULL,
    data   TEXT NOT NULL
);
CREATE INDEX events_by_thread ON events (run, thread, seq);

-- Running sums of the charges in the events, so that a cap is checked in one row.
CREATE TABLE accounts (
    name    TEXT PRIMARY KEY,
    balance BIGINT NOT NULL
);

-- A lease lets a process write for a run: its owner, whose node is '', or a node. patience is the lease's timeout.
CREATE TABLE leases (
    run      TEXT NOT NULL,
    node     TEXT NOT NULL,
    token    TEXT NOT NULL UNIQUE,
    home     TEXT NOT NULL,
    patience INTERVAL NOT NULL,
    beat     TIMESTAMPTZ NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (run, node)
);

-- Only the server's clock decides what is live. No heartbeat could arrive while the server was down, so a restart counts as one.
CREATE VIEW live_leases AS
    SELECT * FROM leases WHERE greatest(beat, pg_postmaster_start_time()) + patience > clock_timestamp();
