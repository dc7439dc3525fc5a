BEGIN;
CREATE TABLE files (name TEXT PRIMARY KEY, content BLOB NOT NULL);

CREATE TABLE people (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    enrolled TEXT NOT NULL,
    staff_number TEXT,
    card TEXT,
    first_day TEXT,
    last_day TEXT,
    suspended INTEGER NOT NULL DEFAULT 0,
    consent TEXT
);
CREATE UNIQUE INDEX people_by_staff_number ON people (staff_number COLLATE NOCASE);
CREATE UNIQUE INDEX people_by_card ON people (card COLLATE NOCASE);
CREATE TABLE portraits (
    person TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    span INTEGER NOT NULL,
    sharpness REAL NOT NULL,
    points BLOB NOT NULL,
    jpeg BLOB NOT NULL,
    UNIQUE (person, id)
);
-- The hashes of the files that a roster has brought, so that it never brings one twice.
CREATE TABLE roster_files (
    person TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    PRIMARY KEY (person, digest)
);
-- Opaque ids alone, so that a restore from an older backup can tell who has left.
CREATE TABLE removed (id TEXT PRIMARY KEY);
-- Hashes, tied to no id, so that a stale roster brings nobody back.
CREATE TABLE leavers (
    name TEXT NOT NULL,
    staff_number TEXT NOT NULL,
    PRIMARY KEY (name, staff_number)
) WITHOUT ROWID;

-- What `train` has worked out. It can all be made again from the portraits.
CREATE TABLE templates (
    person TEXT PRIMARY KEY REFERENCES people (id) ON DELETE CASCADE,
    made_from TEXT NOT NULL,
    notes BLOB NOT NULL,
    spectrum BLOB NOT NULL
);
CREATE TABLE lookalikes (
    person TEXT NOT NULL REFERENCES templates (person) ON DELETE CASCADE,
    other TEXT NOT NULL REFERENCES templates (person) ON DELETE CASCADE,
    score REAL NOT NULL
);
CREATE INDEX lookalikes_of_person ON lookalikes (person);
CREATE INDEX lookalikes_of_other ON lookalikes (other);

-- Older manifests stay, to tell what a door already holds. Only the newest has its pieces.
CREATE TABLE bundles (version INTEGER PRIMARY KEY, made_from TEXT NOT NULL, manifest BLOB NOT NULL);
CREATE TABLE pieces (id TEXT PRIMARY KEY, content BLOB NOT NULL);

CREATE TABLE doors (
    id TEXT PRIMARY KEY COLLATE NOCASE,
    public_key TEXT NOT NULL,
    shared_key TEXT NOT NULL,
    confirmed INTEGER,
    confirmed_id TEXT
);
-- Without `every_door`, a group opens the doors listed for it, which may be none.
CREATE TABLE groups (
    name_key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    every_door INTEGER NOT NULL,
    hours TEXT NOT NULL
);
CREATE TABLE group_doors (
    grp TEXT NOT NULL REFERENCES groups (name_key) ON UPDATE CASCADE ON DELETE CASCADE,
    door TEXT NOT NULL COLLATE NOCASE REFERENCES doors (id) ON DELETE CASCADE,
    PRIMARY KEY (grp, door)
);
-- A group with members cannot be deleted: someone in no group may use every door.
CREATE TABLE memberships (
    person TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    grp TEXT NOT NULL REFERENCES groups (name_key) ON UPDATE CASCADE,
    PRIMARY KEY (person, grp)
);
CREATE INDEX memberships_of_group ON memberships (grp);

-- How far each of a door's outboxes has been collected.
CREATE TABLE audit_logs (
    door TEXT NOT NULL,
    log TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (door, log)
);
-- The sealed messages that the host has left on the broker, and has to clear.
CREATE TABLE retained (door TEXT NOT NULL, topic TEXT NOT NULL, PRIMARY KEY (door, topic));

-- A row with `lost` above 0 stands for that many records that a full outbox dropped.
CREATE TABLE events (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    door TEXT NOT NULL,
    time TEXT NOT NULL,
    collected TEXT NOT NULL,
    decision TEXT,
    person TEXT,
    person_id TEXT,
    reason TEXT NOT NULL,
    score REAL,
    liveness TEXT,
    request_id TEXT,
    operator TEXT,
    lost INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX events_by_collected ON events (collected);
CREATE INDEX events_by_moment ON events (min(time, collected));
CREATE INDEX events_by_person ON events (person_id, person);
CREATE INDEX gaps_by_door ON events (door) WHERE lost > 0;
PRAGMA user_version = 1;
