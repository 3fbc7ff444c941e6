-- So that a step's result costs the same however many came before it.
ALTER TABLE run_cases ADD COLUMN steps_done BIGINT NOT NULL DEFAULT 0;
UPDATE run_cases SET steps_done =
    (SELECT COUNT(*) FROM step_results s WHERE s.run_id = run_cases.run_id AND s.position = run_cases.position);

-- A claim is given its runner's standing, and reads the queue alone. After its prefix, a job's id begins with the time.
DROP VIEW possible_claims;
DROP INDEX jobs_queue;
CREATE INDEX jobs_queue
    ON jobs (org_id, created_at, substr(id, 5), pinned_runner_id, project_id, has_imported_steps, requester, status)
    WHERE status = 'queued';

DROP VIEW unrevoked_runners;
CREATE VIEW unrevoked_runners AS
SELECT r.id, r.org_id, COALESCE(r.given_name, r.name) AS name, r.online_until, r.takes, r.owner_id,
       r.reads_imported_steps, r.reserved, CASE WHEN r.reserved = 1 THEN r.device_id END AS reservation,
       (SELECT email FROM users WHERE id = r.owner_id) AS owner, t.session_hash,
       t.hash AS token_hash, t.expires_at AS token_expires_at, t.project_ids,
       (SELECT COALESCE(MAX(lease_expires_at), 0) FROM jobs
        WHERE runner_id = r.id AND lease_expires_at IS NOT NULL) AS leased_until
FROM runners r JOIN tokens t ON t.id = r.token_id
WHERE r.revoked_at IS NULL AND t.revoked_at IS NULL;

-- A job has no reason until it ends. PostgreSQL takes a partial index for nearly free while it is nearly empty, so this
-- one has a condition that no other query states.
CREATE INDEX jobs_by_deadline ON jobs (deadline_at) WHERE reason IS NULL;

CREATE INDEX runners_by_presence ON runners (org_id, online_until);
CREATE INDEX runners_by_owner ON runners (owner_id) WHERE owner_id IS NOT NULL;
