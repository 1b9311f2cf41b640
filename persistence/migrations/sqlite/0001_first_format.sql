-- Stores record this file's checksum: never edit it, add another.

CREATE TABLE counters (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

INSERT INTO counters (name, value) VALUES ('epoch', 0), ('ids', 0);

CREATE TABLE settings (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE accounts (
    key           TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    password_hash TEXT
) STRICT, WITHOUT ROWID;

-- A zone's journal holds exactly the entries after `folded`, up to and including `head`.
CREATE TABLE zones (
    id     INTEGER PRIMARY KEY,
    folded INTEGER NOT NULL,
    head   INTEGER NOT NULL
) STRICT;

INSERT INTO zones (id, folded, head) VALUES (0, 0, 0);

-- This one keeps its rowid: without, a search would read whole entries to compare their keys.
CREATE TABLE journal (
    zone     INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    entry    BLOB NOT NULL,
    PRIMARY KEY (zone, sequence)
) STRICT;

CREATE TABLE save (
    zone     INTEGER NOT NULL,
    key      BLOB NOT NULL,
    checksum INTEGER NOT NULL,
    value    BLOB NOT NULL,
    PRIMARY KEY (zone, key)
) STRICT, WITHOUT ROWID;
