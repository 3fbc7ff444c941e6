-- Only TEXT and BIGINT, which SQLite and PostgreSQL read alike. Times are milliseconds since 1970, flags are 0 or 1,
-- and "sealed" columns hold ciphertext in base64.

CREATE TABLE installation (
    singleton BIGINT PRIMARY KEY CHECK (singleton = 1),
    server_id TEXT NOT NULL,
    key_check TEXT NOT NULL
);

CREATE TABLE organisations (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE memberships (
    org_id TEXT NOT NULL REFERENCES organisations,
    user_id TEXT NOT NULL REFERENCES users,
    role TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    PRIMARY KEY (org_id, user_id)
);

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    name TEXT NOT NULL,
    settings TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX projects_by_org ON projects (org_id);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    kind TEXT NOT NULL CHECK (kind IN ('api', 'runner')),
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    project_ids TEXT, -- NULL reaches every project
    created_by TEXT NOT NULL REFERENCES users,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT,
    last_used_at BIGINT
);

CREATE TABLE runners (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    token_id TEXT NOT NULL REFERENCES tokens,
    device_id TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    ephemeral BIGINT NOT NULL,
    online_until BIGINT NOT NULL,
    UNIQUE (org_id, device_id)
);

CREATE TABLE cases (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    verified_at BIGINT
);
CREATE INDEX cases_by_project ON cases (project_id, created_at);

CREATE TABLE case_revisions (
    org_id TEXT NOT NULL REFERENCES organisations,
    case_id TEXT NOT NULL REFERENCES cases,
    revision BIGINT NOT NULL,
    format BIGINT NOT NULL,
    script TEXT NOT NULL,
    author TEXT NOT NULL, -- a token's id or a user's
    created_at BIGINT NOT NULL,
    PRIMARY KEY (case_id, revision)
);

CREATE TABLE secrets (
    org_id TEXT NOT NULL REFERENCES organisations,
    owner_id TEXT NOT NULL, -- a case or a recording
    name TEXT NOT NULL,
    sealed_value TEXT NOT NULL,
    origins TEXT NOT NULL,
    PRIMARY KEY (owner_id, name)
);

-- What a runner leases: a run or a recording.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    kind TEXT NOT NULL CHECK (kind IN ('run', 'recording')),
    name TEXT NOT NULL,
    options TEXT NOT NULL,
    source TEXT NOT NULL,
    requester TEXT NOT NULL, -- a token's id or a user's
    idempotency_key TEXT,
    fingerprint TEXT NOT NULL,
    joinable BIGINT NOT NULL DEFAULT 1,
    status TEXT NOT NULL
        CHECK (status IN ('queued', 'running', 'passed', 'failed', 'error', 'cancelled', 'timed_out', 'lost')),
    reason TEXT,
    runner_id TEXT,
    claim_id TEXT,
    lease_id TEXT UNIQUE,
    lease_expires_at BIGINT, -- NULL once the lease is given back
    timeout_ms BIGINT NOT NULL,
    deadline_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    finished_at BIGINT,
    UNIQUE (requester, idempotency_key),
    CHECK ((status IN ('queued', 'running')) = (finished_at IS NULL)),
    CHECK ((finished_at IS NULL) = (reason IS NULL)),
    CHECK (status <> 'queued' OR lease_id IS NULL),
    CHECK (status <> 'running' OR lease_expires_at IS NOT NULL)
);
CREATE INDEX jobs_queue ON jobs (org_id, created_at) WHERE status = 'queued';
CREATE INDEX jobs_unfinished ON jobs (requester, fingerprint) WHERE finished_at IS NULL;
CREATE INDEX jobs_leased ON jobs (runner_id, lease_expires_at) WHERE lease_expires_at IS NOT NULL;

CREATE TABLE run_cases (
    org_id TEXT NOT NULL REFERENCES organisations,
    run_id TEXT NOT NULL REFERENCES jobs,
    position BIGINT NOT NULL,
    case_id TEXT NOT NULL,
    revision BIGINT NOT NULL,
    name TEXT NOT NULL,
    step_count BIGINT NOT NULL,
    verdict TEXT,
    duration_ms BIGINT,
    PRIMARY KEY (run_id, position),
    FOREIGN KEY (case_id, revision) REFERENCES case_revisions
);

CREATE TABLE step_results (
    org_id TEXT NOT NULL REFERENCES organisations,
    run_id TEXT NOT NULL,
    position BIGINT NOT NULL,
    step BIGINT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (run_id, position, step),
    FOREIGN KEY (run_id, position) REFERENCES run_cases
);

CREATE TABLE pictures (
    org_id TEXT NOT NULL REFERENCES organisations,
    id TEXT NOT NULL,
    job_id TEXT NOT NULL REFERENCES jobs,
    PRIMARY KEY (org_id, id)
);

CREATE TABLE recordings (
    id TEXT PRIMARY KEY REFERENCES jobs,
    org_id TEXT NOT NULL REFERENCES organisations,
    base_url TEXT NOT NULL,
    start_url TEXT NOT NULL,
    case_id TEXT REFERENCES cases
);

-- Steps and replies are sealed too: a later command may show that some text in them is a secret.
CREATE TABLE recording_steps (
    org_id TEXT NOT NULL REFERENCES organisations,
    recording_id TEXT NOT NULL REFERENCES recordings,
    position BIGINT NOT NULL,
    sealed_step TEXT NOT NULL,
    PRIMARY KEY (recording_id, position)
);

CREATE TABLE recording_commands (
    org_id TEXT NOT NULL REFERENCES organisations,
    recording_id TEXT NOT NULL REFERENCES recordings,
    sequence BIGINT NOT NULL,
    sealed_command TEXT, -- NULL once answered, or once the recording has ended
    sealed_answer TEXT,
    idempotency_key TEXT,
    fingerprint TEXT, -- NULL for a command that does not act
    collected BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (recording_id, sequence),
    UNIQUE (recording_id, idempotency_key)
);
