-- A runner that one command has brought up for its own runs. It takes only what is pinned to it.
ALTER TABLE runners ADD COLUMN reserved BIGINT NOT NULL DEFAULT 0;

DROP VIEW possible_claims;
DROP VIEW unrevoked_runners;

CREATE VIEW unrevoked_runners AS
SELECT r.id, r.org_id, COALESCE(r.given_name, r.name) AS name, r.online_until, r.takes, r.owner_id,
       CASE WHEN r.reserved = 1 THEN r.device_id END AS reservation,
       (SELECT email FROM users WHERE id = r.owner_id) AS owner, t.session_hash,
       t.hash AS token_hash, t.expires_at AS token_expires_at, t.project_ids,
       (SELECT COALESCE(MAX(lease_expires_at), 0) FROM jobs
        WHERE runner_id = r.id AND lease_expires_at IS NOT NULL) AS leased_until
FROM runners r JOIN tokens t ON t.id = r.token_id
WHERE r.revoked_at IS NULL AND t.revoked_at IS NULL;

-- Which runner may take which queued job. `project_ids` is a JSON array of ids, which are all of one length, so LIKE
-- finds one in it on either engine.
CREATE VIEW possible_claims AS
SELECT j.id AS job_id, j.org_id, j.created_at, j.deadline_at,
       r.id AS runner_id, r.token_hash, r.token_expires_at, r.online_until, r.leased_until
FROM jobs j JOIN unrevoked_runners r ON r.org_id = j.org_id
WHERE j.status = 'queued'
  AND (j.pinned_runner_id IS NULL AND r.reservation IS NULL OR j.pinned_runner_id = r.id)
  AND (r.project_ids IS NULL OR r.project_ids LIKE '%' || j.project_id || '%')
  AND (r.takes = 'all' OR r.takes = 'own' AND (j.requester = r.owner_id OR j.pinned_runner_id = r.id
       AND j.requester IN (SELECT id FROM tokens WHERE created_by = r.owner_id)));
