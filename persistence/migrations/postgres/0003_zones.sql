-- Stores record this file's checksum: never edit it, add another.
-- What the servers of a world with zones share. No backup holds any of it: all but `sessions` and
-- `audit` is made again from the zones themselves, and from the settings `zone/NAME`.

CREATE TABLE servers (
    token       BIGINT PRIMARY KEY,
    -- It counts up for as long as the server lives.
    beats       BIGINT NOT NULL,
    draining    BIGINT NOT NULL,
    address     TEXT NOT NULL,
    certificate TEXT,
    secret      TEXT NOT NULL,
    report      BYTEA NOT NULL
) WITH (fillfactor = 30);

CREATE TABLE leases (
    name   TEXT COLLATE "C" PRIMARY KEY,
    zone   BIGINT NOT NULL UNIQUE,
    -- The zone is free unless this is in `servers`.
    server BIGINT NOT NULL,
    -- It rises with each claim, and every commit of the zone checks it.
    fence  BIGINT NOT NULL,
    -- Whether `characters` has had the zone's own.
    listed BIGINT NOT NULL
);

-- `state` is 0 waiting, 1 taken by its target, 2 on disk there, or 3 recalled by its sender.
CREATE TABLE letters (
    serial BIGSERIAL PRIMARY KEY,
    sender TEXT COLLATE "C" NOT NULL,
    number BIGINT NOT NULL,
    target TEXT COLLATE "C",
    state  BIGINT NOT NULL,
    body   BYTEA NOT NULL,
    UNIQUE (sender, number)
) WITH (vacuum_truncate = false);
CREATE INDEX letters_by_target ON letters (target, serial);

CREATE TABLE characters (
    key      TEXT COLLATE "C" PRIMARY KEY,
    name     TEXT NOT NULL,
    account  TEXT COLLATE "C" NOT NULL,
    id       BIGINT NOT NULL,
    -- NULL once it has been deleted.
    zone     TEXT,
    journeys BIGINT NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX characters_by_id ON characters (id);
CREATE INDEX characters_by_account ON characters (account);

CREATE TABLE sessions (
    -- The SHA-256 of its token.
    digest    BYTEA PRIMARY KEY,
    account   TEXT COLLATE "C" NOT NULL,
    opened_ms BIGINT NOT NULL,
    playing   BIGINT NOT NULL,
    -- It rises when the account changes, or the session is ended.
    revision  BIGINT NOT NULL,
    ended     TEXT
);
CREATE INDEX sessions_by_account ON sessions (account);
CREATE INDEX sessions_by_age ON sessions (opened_ms);
CREATE INDEX sessions_by_revision ON sessions (revision);

CREATE TABLE audit (
    serial BIGSERIAL PRIMARY KEY,
    line   TEXT NOT NULL
);
