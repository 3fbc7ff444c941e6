-- When a lease that was taken from its runner would have ended. A runner that is cut off may act until then.
ALTER TABLE jobs ADD COLUMN withdrawn_lease_until BIGINT;

-- The hash of the token that it registered with, which a rotation leaves behind.
ALTER TABLE runners ADD COLUMN token_hash TEXT NOT NULL DEFAULT '';
UPDATE runners SET token_hash = (SELECT hash FROM tokens WHERE id = runners.token_id);

CREATE INDEX tokens_by_default_runner ON tokens (default_runner_id) WHERE default_runner_id IS NOT NULL;

DROP VIEW unrevoked_runners;
CREATE VIEW unrevoked_runners AS
SELECT r.id, r.org_id, COALESCE(r.given_name, r.name) AS name, r.online_until, r.takes, r.owner_id,
       r.protocol, r.reserved, CASE WHEN r.reserved = 1 THEN r.device_id END AS reservation,
       (SELECT email FROM users WHERE id = r.owner_id) AS owner, t.session_hash,
       t.hash AS token_hash, t.expires_at AS token_expires_at, t.project_ids,
       (SELECT COALESCE(MAX(lease_expires_at), 0) FROM jobs
        WHERE runner_id = r.id AND lease_expires_at IS NOT NULL) AS leased_until
FROM runners r JOIN tokens t ON t.id = r.token_id
WHERE r.revoked_at IS NULL AND t.revoked_at IS NULL AND t.hash = r.token_hash;

-- A server of schema 5 looks at the schema's version only when it starts. One that is still running needs these three
-- columns to accept any token, to accept or open any session, and to end any job. Under new names they stop it.
ALTER TABLE tokens RENAME COLUMN last_used_at TO last_seen_at;
ALTER TABLE sessions RENAME COLUMN expires_at TO valid_until;
ALTER TABLE jobs RENAME COLUMN fingerprint TO arguments_hash;
