-- +goose Up
CREATE TABLE runs (
    id      TEXT PRIMARY KEY,
    repo    TEXT NOT NULL,
    started BIGINT NOT NULL
);
CREATE INDEX runs_by_repo ON runs (repo, started);

CREATE TABLE events (
    seq    INTEGER PRIMARY KEY,
    run    TEXT NOT NULL,
    sprint TEXT NOT NULL,
    thread TEXT NOT NULL,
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
