-- Stores record this file's checksum: never edit it, add another.
-- Each row's `checksum` covers the rest of it: see src/format.rs.

-- `accounts` and `settings` count the rows of those tables, so that a missing one is noticed.
CREATE TABLE counters (
    name     TEXT COLLATE "C" PRIMARY KEY,
    value    BIGINT NOT NULL,
    checksum BIGINT NOT NULL
);

INSERT INTO counters (name, value, checksum) VALUES
    ('accounts', 0, -4772052552643152375),
    ('epoch', 0, -3203358332191884415),
    ('ids', 0, -5156633473548511250),
    ('settings', 0, -2572593947959089990);

CREATE TABLE settings (
    key      TEXT COLLATE "C" PRIMARY KEY,
    value    TEXT NOT NULL,
    checksum BIGINT NOT NULL
);

CREATE TABLE accounts (
    key           TEXT COLLATE "C" PRIMARY KEY,
    name          TEXT NOT NULL,
    password_hash TEXT,
    checksum      BIGINT NOT NULL
);

CREATE TABLE zones (
    id         BIGINT PRIMARY KEY,
    -- The fence: the token of the server that wrote last, and the number of commits ever made.
    owner      BIGINT NOT NULL,
    commits    BIGINT NOT NULL,
    -- The journal holds exactly the entries after `folded`, up to and including `head`.
    folded     BIGINT NOT NULL,
    head       BIGINT NOT NULL,
    -- The number of rows in the save, and the wrapping sum of their checksums.
    saved_rows BIGINT NOT NULL,
    saved_sum  BIGINT NOT NULL,
    checksum   BIGINT NOT NULL
);

INSERT INTO zones VALUES (0, 0, 0, 0, 0, 0, 0, -3576409864822898208);

-- Truncating would lock out commits, to free space that is needed again at once.
CREATE TABLE journal (
    zone     BIGINT NOT NULL,
    sequence BIGINT NOT NULL,
    checksum BIGINT NOT NULL,
    entry    BYTEA NOT NULL,
    PRIMARY KEY (zone, sequence)
) WITH (vacuum_truncate = false);

-- An entry is short-lived, and a commit should not wait for it to be compressed.
ALTER TABLE journal ALTER COLUMN entry SET STORAGE EXTERNAL;

-- With room in its page, a row is rewritten there, and leaves nothing for a vacuum to do.
CREATE TABLE save (
    zone     BIGINT NOT NULL,
    key      BYTEA NOT NULL,
    checksum BIGINT NOT NULL,
    value    BYTEA NOT NULL,
    PRIMARY KEY (zone, key)
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
