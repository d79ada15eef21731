-- +goose Up
CREATE TABLE corpora (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    path TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE files (
    id      INTEGER PRIMARY KEY,
    corpus  INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
    path    TEXT NOT NULL, -- in the corpus; absolute for an ignore file, which may lie above it
    stamp   TEXT NOT NULL,
    skipped TEXT NOT NULL, -- why, or empty
    rules   TEXT,          -- the text of an ignore file
    UNIQUE (corpus, path)
) STRICT;

-- bob's own collection, and the only table that cannot be built again.
CREATE TABLE entries (
    id     TEXT PRIMARY KEY,
    text   TEXT NOT NULL,
    at     INTEGER NOT NULL, -- Unix nanoseconds
    lesson TEXT              -- JSON; NULL for a note
) STRICT;

CREATE TABLE passages (
    id    INTEGER PRIMARY KEY,
    file  INTEGER REFERENCES files ON DELETE CASCADE,
    entry TEXT REFERENCES entries ON DELETE CASCADE,
    page  INTEGER NOT NULL,
    line  INTEGER NOT NULL,
    hash  BLOB NOT NULL,
    text  TEXT NOT NULL,
    CHECK ((file IS NULL) != (entry IS NULL))
) STRICT;
CREATE INDEX passages_of_file ON passages (file);
CREATE INDEX passages_of_entry ON passages (entry) WHERE entry IS NOT NULL;
CREATE INDEX passages_by_hash ON passages (hash);

-- bob splits and folds the words itself; SQLite stems and ranks them.
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'porter ascii');
-- +goose StatementBegin
CREATE TRIGGER passage_gone AFTER DELETE ON passages BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;
-- +goose StatementEnd

-- By the hash of a text, so that a passage that moves keeps its vector.
CREATE TABLE vectors (
    hash   BLOB PRIMARY KEY,
    vector BLOB NOT NULL
) STRICT;

CREATE TABLE fingerprint (
    one   INTEGER PRIMARY KEY CHECK (one = 1),
    model TEXT NOT NULL,
    probe BLOB NOT NULL
) STRICT;
