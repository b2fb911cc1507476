-- Workspace format 2.

CREATE TABLE preferences (                 -- edits to the class table, saved pipelines, and the like
    topic TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,                   -- JSON
    PRIMARY KEY (topic, name)
) STRICT;

-- A search's settings gain its input size, ranges and objective, and its trials that objective.
UPDATE runs SET settings = json_patch(
    iif(
        json_extract(settings, '$.space') = 'quick',
        '{"size": 160, "set": {"epochs": "20..40", "hidden_units": "64..256", "batch_size": "128"}}',
        '{"size": 100}'
    ),
    json_patch('{"prune": false, "objective": "balanced_accuracy"}', settings)
) WHERE kind = 'search';

UPDATE run_steps SET record = json_set(
    json_patch(record, json_object('score', json_extract(record, '$.balanced_accuracy'))),
    '$.pruned', json('false'), '$.curve', json('[]'), '$.memory', NULL
) WHERE run_id IN (SELECT id FROM runs WHERE kind = 'search');
