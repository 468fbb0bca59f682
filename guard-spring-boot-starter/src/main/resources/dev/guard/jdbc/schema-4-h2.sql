-- Guard's ledger, migration 4, for H2. Stop every node of an earlier release, and run it after schema-3-h2.sql.
-- It marks the gates that have a waiting room, and stores the schema's version, which each later migration raises.

-- This fails, before anything has changed, if migration 2 or 3 has not run.
SELECT COUNT(*) FROM sk_token_reservation, sk_token_room WHERE 1 = 0;

CREATE TABLE IF NOT EXISTS sk_token_schema (
    version INT NOT NULL PRIMARY KEY
);

-- H2 adds a column by copying the table. With IGNORECASE, the copy's keys stay case-sensitive only through a domain.
CREATE DOMAIN IF NOT EXISTS sk_token_key AS VARCHAR_CASESENSITIVE(255);
ALTER TABLE sk_token ALTER COLUMN gate_key SET DATA TYPE sk_token_key;

ALTER TABLE sk_token ADD COLUMN IF NOT EXISTS has_room BOOLEAN NOT NULL DEFAULT FALSE;

UPDATE sk_token g SET has_room = TRUE
WHERE EXISTS (SELECT 1 FROM sk_token_room r WHERE r.gate_key = g.gate_key AND r.epoch = g.epoch);

INSERT INTO sk_token_schema (version) SELECT 4 WHERE NOT EXISTS (SELECT 1 FROM sk_token_schema);
