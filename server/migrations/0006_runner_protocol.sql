-- A runner below the minimum protocol version gets no job at all, which replaces the flags for imported steps.
DROP VIEW unrevoked_runners;
DROP INDEX jobs_queue;
ALTER TABLE runners DROP COLUMN reads_imported_steps;
ALTER TABLE jobs DROP COLUMN has_imported_steps;

-- The version that it last registered with. Until this migration there was only the first.
ALTER TABLE runners ADD COLUMN protocol BIGINT NOT NULL DEFAULT 1;

CREATE INDEX jobs_queue
    ON jobs (org_id, created_at, substr(id, 5), pinned_runner_id, project_id, requester, status)
    WHERE status = 'queued';

CREATE VIEW unrevoked_runners AS
SELECT r.id, r.org_id, COALESCE(r.given_name, r.name) AS name, r.online_until, r.takes, r.owner_id,
       r.protocol, r.reserved, CASE WHEN r.reserved = 1 THEN r.device_id END AS reservation,
       (SELECT email FROM users WHERE id = r.owner_id) AS owner, t.session_hash,
       t.hash AS token_hash, t.expires_at AS token_expires_at, t.project_ids,
       (SELECT COALESCE(MAX(lease_expires_at), 0) FROM jobs
        WHERE runner_id = r.id AND lease_expires_at IS NOT NULL) AS leased_until
FROM runners r JOIN tokens t ON t.id = r.token_id
WHERE r.revoked_at IS NULL AND t.revoked_at IS NULL;
