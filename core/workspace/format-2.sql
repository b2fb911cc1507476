-- Workspace format 2.

CREATE TABLE preferences (                 -- edits to the class table, saved pipelines, and the like
    topic TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,                   -- JSON
    PRIMARY KEY (topic, name)
) STRICT;
