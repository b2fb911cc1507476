-- Workspace format 1. Times are Unix seconds. A column named `file` or `preview` holds the
-- SHA-256 of a stored file. Ids are never reused, so a stale link cannot reach another record.

CREATE TABLE datasets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    synthetic INTEGER NOT NULL DEFAULT 0,
    fields TEXT NOT NULL DEFAULT '{}',     -- its sheets' columns and their values, for filters
    created REAL NOT NULL DEFAULT (strftime('%s'))
) STRICT;

CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    name TEXT NOT NULL,                    -- the path inside its source, with forward slashes
    file TEXT NOT NULL,
    preview TEXT NOT NULL,
    width INTEGER NOT NULL,                -- upright
    height INTEGER NOT NULL,
    label TEXT,
    split TEXT CHECK (split IN ('train', 'val', 'test')),
    leaked INTEGER NOT NULL DEFAULT 0,     -- shares a lesion, patient or picture with an earlier part
    duplicate_group INTEGER,
    lesion_id TEXT,
    patient_id TEXT,
    metadata TEXT NOT NULL DEFAULT '{}',
    orientation INTEGER NOT NULL DEFAULT 1, -- EXIF's
    given_label TEXT,                      -- as imported, so that a repeat keeps a relabelling
    given_split TEXT,                      -- the user's own
    settled INTEGER NOT NULL DEFAULT 0,    -- its split is final
    compared INTEGER NOT NULL DEFAULT 0,   -- its duplicates and leaks have been looked for
    fingerprint BLOB,
    -- Derived from masks and reviews, and kept here so that filters need no join.
    mask_id INTEGER,
    mask_source TEXT,
    reference_id INTEGER,
    review TEXT,
    confidence REAL,
    queue_rank REAL NOT NULL DEFAULT 3,    -- lowest is reviewed first; 3 is for no mask
    UNIQUE (dataset_id, name)
) STRICT;
CREATE INDEX images_by_dataset ON images (dataset_id);
CREATE INDEX images_by_class ON images (dataset_id, label, split, review, leaked, mask_id, name);
CREATE INDEX images_with_twins ON images (dataset_id, duplicate_group) WHERE duplicate_group IS NOT NULL;
CREATE INDEX images_to_compare ON images (dataset_id) WHERE NOT compared;
CREATE INDEX images_in_queue ON images (dataset_id, queue_rank, id, review, mask_source, label, split);

CREATE TABLE masks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    origin TEXT NOT NULL CHECK (origin IN ('reference', 'method', 'model', 'person')),
    author TEXT NOT NULL,                  -- the method, the model or the reviewer
    parent_id INTEGER,                     -- the version that a person started from
    confidence REAL,
    details TEXT NOT NULL DEFAULT '{}',    -- a method's parameters
    created REAL NOT NULL,
    blind INTEGER NOT NULL DEFAULT 0,      -- a second reader's, made without seeing the others
    pixels BLOB NOT NULL,                  -- RunLengths.to_bytes, at the upright image's size
    painted BLOB                           -- likewise: the pixels that a person set by hand
) STRICT;
CREATE INDEX masks_by_image ON masks (image_id);

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    mask_id INTEGER,
    verdict TEXT NOT NULL,                 -- accepted, rejected, flagged, chosen, or failed for a method
    reviewer TEXT NOT NULL,
    comment TEXT NOT NULL,
    created REAL NOT NULL
) STRICT;
CREATE INDEX reviews_by_image ON reviews (image_id);

CREATE TABLE readings (                    -- a blind second reading, and the first that it is held to
    image_id INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    second_reader TEXT NOT NULL,
    second_id INTEGER NOT NULL,
    first_reader TEXT,                     -- these four are null until there is a first reading
    first_id INTEGER,
    dice REAL,
    jaccard REAL,
    settled_by TEXT,
    PRIMARY KEY (image_id, second_reader)
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    dataset_id INTEGER REFERENCES datasets ON DELETE SET NULL,
    settings TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    share REAL NOT NULL DEFAULT 0,
    stage TEXT NOT NULL DEFAULT '',
    facts TEXT NOT NULL DEFAULT '{}',      -- what the worker has found: device, model, scores
    error TEXT,
    created REAL NOT NULL,
    started REAL,
    ended REAL
) STRICT;

CREATE TABLE run_steps (                   -- a search's trials, or a training's epochs
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
) STRICT;

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    task TEXT NOT NULL,                    -- segmenter or classifier
    file TEXT NOT NULL,
    run_id INTEGER UNIQUE REFERENCES runs ON DELETE SET NULL,
    in_use INTEGER NOT NULL DEFAULT 0,     -- chosen over the shipped model of its task
    created REAL NOT NULL
) STRICT;
