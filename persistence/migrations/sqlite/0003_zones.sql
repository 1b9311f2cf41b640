-- Stores record this file's checksum: never edit it, add another.
-- What the servers of a world with zones share. No backup holds any of it: all but `sessions` and
-- `audit` is made again from the zones themselves, and from the settings `zone/NAME`.

CREATE TABLE servers (
    token       INTEGER PRIMARY KEY,
    -- It counts up for as long as the server lives.
    beats       INTEGER NOT NULL,
    draining    INTEGER NOT NULL,
    address     TEXT NOT NULL,
    certificate TEXT,
    secret      TEXT NOT NULL,
    report      BLOB NOT NULL
) STRICT;

CREATE TABLE leases (
    name   TEXT PRIMARY KEY,
    zone   INTEGER NOT NULL UNIQUE,
    -- The zone is free unless this is in `servers`.
    server INTEGER NOT NULL,
    -- It rises with each claim, and every commit of the zone checks it.
    fence  INTEGER NOT NULL,
    -- Whether `characters` has had the zone's own.
    listed INTEGER NOT NULL
) STRICT;

-- `state` is 0 waiting, 1 taken by its target, 2 on disk there, or 3 recalled by its sender.
CREATE TABLE letters (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    sender TEXT NOT NULL,
    number INTEGER NOT NULL,
    target TEXT,
    state  INTEGER NOT NULL,
    body   BLOB NOT NULL,
    UNIQUE (sender, number)
) STRICT;
CREATE INDEX letters_by_target ON letters (target, serial);

CREATE TABLE characters (
    key      TEXT PRIMARY KEY,
    name     TEXT NOT NULL,
    account  TEXT NOT NULL,
    id       INTEGER NOT NULL,
    -- NULL once it has been deleted.
    zone     TEXT,
    journeys INTEGER NOT NULL
) STRICT;
CREATE INDEX characters_by_id ON characters (id);
CREATE INDEX characters_by_account ON characters (account);

CREATE TABLE sessions (
    -- The SHA-256 of its token.
    digest    BLOB PRIMARY KEY,
    account   TEXT NOT NULL,
    opened_ms INTEGER NOT NULL,
    playing   INTEGER NOT NULL,
    -- It rises when the account changes, or the session is ended.
    revision  INTEGER NOT NULL,
    ended     TEXT
) STRICT;
CREATE INDEX sessions_by_account ON sessions (account);
CREATE INDEX sessions_by_age ON sessions (opened_ms);
CREATE INDEX sessions_by_revision ON sessions (revision);

CREATE TABLE audit (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    line   TEXT NOT NULL
) STRICT;
