-- A run or a recording is a task, and owns the jobs that runners lease. Until now each was its own only job.
DROP VIEW unrevoked_runners;
DROP INDEX jobs_queue;
DROP INDEX jobs_leased;
DROP INDEX jobs_by_deadline;
DROP INDEX jobs_unfinished;
ALTER TABLE jobs RENAME TO tasks;

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL,
    task_id TEXT NOT NULL REFERENCES tasks,
    handler TEXT NOT NULL,
    first_item BIGINT NOT NULL, -- the positions that it carries of its task's items, counted from 1
    last_item BIGINT NOT NULL,
    requester TEXT NOT NULL,
    pinned_runner_id TEXT,
    status TEXT NOT NULL
        CHECK (status IN ('queued', 'running', 'passed', 'failed', 'error', 'cancelled', 'timed_out', 'lost')),
    reason TEXT,
    ending TEXT,
    runner_id TEXT,
    claim_id TEXT,
    lease_id TEXT UNIQUE,
    lease_expires_at BIGINT, -- NULL once the lease is given back
    withdrawn_lease_until BIGINT,
    timeout_ms BIGINT NOT NULL,
    claim_restarts_limit BIGINT NOT NULL,
    deadline_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    finished_at BIGINT,
    CHECK ((status IN ('queued', 'running')) = (finished_at IS NULL)),
    CHECK ((finished_at IS NULL) = (reason IS NULL)),
    CHECK (status <> 'queued' OR lease_id IS NULL),
    CHECK (status <> 'running' OR lease_expires_at IS NOT NULL)
);
INSERT INTO jobs
SELECT id, org_id, project_id, id, kind, 1, cases_total, requester, pinned_runner_id, status, reason, ending, runner_id,
       claim_id, lease_id, lease_expires_at, withdrawn_lease_until, timeout_ms,
       CASE kind WHEN 'recording' THEN 1 ELSE 0 END, deadline_at, created_at, started_at, finished_at
FROM tasks;

CREATE INDEX jobs_by_task ON jobs (task_id, finished_at);
CREATE INDEX jobs_queue
    ON jobs (org_id, created_at, substr(id, 5), pinned_runner_id, project_id, requester, status)
    WHERE status = 'queued';
CREATE INDEX jobs_leased ON jobs (runner_id, lease_expires_at) WHERE lease_expires_at IS NOT NULL;
CREATE INDEX jobs_by_deadline ON jobs (deadline_at) WHERE reason IS NULL;

-- SQLite cannot drop a column that a constraint names without rebuilding every table that refers to this one. So the
-- check that a running row has a lease becomes the check that it has started, and `lease_id` stays, empty.
UPDATE tasks SET lease_id = NULL,
    lease_expires_at = COALESCE(started_at, CASE status WHEN 'running' THEN created_at END);
ALTER TABLE tasks DROP COLUMN started_at;
ALTER TABLE tasks RENAME COLUMN lease_expires_at TO started_at;
ALTER TABLE tasks RENAME COLUMN lease_id TO unused;
ALTER TABLE tasks DROP COLUMN claim_id;
ALTER TABLE tasks DROP COLUMN deadline_at;
ALTER TABLE tasks DROP COLUMN withdrawn_lease_until;
CREATE INDEX tasks_unfinished ON tasks (requester, arguments_hash) WHERE finished_at IS NULL;

CREATE VIEW unrevoked_runners AS
SELECT r.id, r.org_id, COALESCE(r.given_name, r.name) AS name, r.online_until, r.takes, r.owner_id,
       r.protocol, r.reserved, CASE WHEN r.reserved = 1 THEN r.device_id END AS reservation,
       (SELECT email FROM users WHERE id = r.owner_id) AS owner, t.session_hash,
       t.hash AS token_hash, t.expires_at AS token_expires_at, t.project_ids,
       (SELECT COALESCE(MAX(lease_expires_at), 0) FROM jobs
        WHERE runner_id = r.id AND lease_expires_at IS NOT NULL) AS leased_until
FROM runners r JOIN tokens t ON t.id = r.token_id
WHERE r.revoked_at IS NULL AND t.revoked_at IS NULL AND t.hash = r.token_hash;
