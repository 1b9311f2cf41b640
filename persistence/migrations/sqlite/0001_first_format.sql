-- Stores record this file's checksum: never edit it, add another.
-- Each row's `checksum` covers the rest of it: see src/format.rs.

-- `accounts` and `settings` count the rows of those tables, so that a missing one is noticed.
CREATE TABLE counters (
    name     TEXT PRIMARY KEY,
    value    INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

INSERT INTO counters (name, value, checksum) VALUES
    ('accounts', 0, -4772052552643152375),
    ('epoch', 0, -3203358332191884415),
    ('ids', 0, -5156633473548511250),
    ('settings', 0, -2572593947959089990);

CREATE TABLE settings (
    key      TEXT PRIMARY KEY,
    value    TEXT NOT NULL,
    checksum INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE accounts (
    key           TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    password_hash TEXT,
    checksum      INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE zones (
    id         INTEGER PRIMARY KEY,
    -- The fence: the token of the server that wrote last, and the number of commits ever made.
    owner      INTEGER NOT NULL,
    commits    INTEGER NOT NULL,
    -- The journal holds exactly the entries after `folded`, up to and including `head`.
    folded     INTEGER NOT NULL,
    head       INTEGER NOT NULL,
    -- The number of rows in the save, and the wrapping sum of their checksums.
    saved_rows INTEGER NOT NULL,
    saved_sum  INTEGER NOT NULL,
    checksum   INTEGER NOT NULL
) STRICT;

INSERT INTO zones VALUES (0, 0, 0, 0, 0, 0, 0, -3576409864822898208);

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
