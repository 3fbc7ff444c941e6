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

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    org_id TEXT REFERENCES organisations, -- the one that the user is working in
    pairing_hash TEXT UNIQUE, -- of the code that may pair this session's browser, once
    pairing_expires_at BIGINT,
    expires_at BIGINT NOT NULL
);

CREATE TABLE password_attempts (
    subject TEXT PRIMARY KEY, -- a keyed hash of the address, since people mistype passwords into that field
    attempts BIGINT NOT NULL,
    resets_at BIGINT NOT NULL
);

CREATE TABLE invitations (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    hash TEXT NOT NULL UNIQUE,
    email TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    created_by TEXT NOT NULL REFERENCES users,
    expires_at BIGINT NOT NULL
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
    previous_hash TEXT UNIQUE, -- opens nothing, and only lets a refusal say that the token was rotated
    scopes TEXT NOT NULL,
    project_ids TEXT, -- NULL reaches every project
    default_runner_id TEXT,
    session_hash TEXT, -- makes it a browser's credential: the session that paired it, which it may outlast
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
    given_name TEXT, -- an admin's, which outlasts the name that the device registers with
    version TEXT NOT NULL,
    revoked_at BIGINT,
    ephemeral BIGINT NOT NULL,
    owner_id TEXT REFERENCES users, -- who paired it by signing in
    takes TEXT NOT NULL CHECK (takes IN ('all', 'own', 'none')),
    online_until BIGINT NOT NULL,
    UNIQUE (org_id, device_id)
);

CREATE TABLE case_groups (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    parent_id TEXT REFERENCES case_groups,
    name TEXT NOT NULL
);
CREATE INDEX groups_by_project ON case_groups (project_id, name);
CREATE INDEX groups_by_parent ON case_groups (parent_id);

CREATE TABLE environments (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    base_url TEXT,
    variables TEXT NOT NULL,
    login TEXT,
    UNIQUE (project_id, name)
);

CREATE TABLE cases (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    group_id TEXT REFERENCES case_groups ON DELETE SET NULL,
    environment_id TEXT REFERENCES environments ON DELETE SET NULL,
    keeps_base_url BIGINT NOT NULL DEFAULT 0,
    name TEXT NOT NULL,
    revision BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    recorder_name TEXT NOT NULL,
    recorder_source TEXT NOT NULL,
    steps_revision BIGINT NOT NULL DEFAULT 1, -- the first revision with the present steps
    has_passed BIGINT NOT NULL DEFAULT 0, -- in any revision
    verified_at BIGINT,
    deleted_at BIGINT,
    last_status TEXT,
    last_run_id TEXT,
    last_run_at BIGINT
);
-- It holds all that a list filters by, so that no row is read to be passed over.
CREATE INDEX cases_by_project ON cases (project_id, name, id, deleted_at, group_id, last_status, verified_at);
CREATE INDEX cases_to_count ON cases (project_id, deleted_at, group_id);
CREATE INDEX failing_cases ON cases (project_id, deleted_at, last_run_at, last_status)
    WHERE last_status NOT IN ('passed', 'cancelled') AND deleted_at IS NULL;
CREATE INDEX cases_by_group ON cases (group_id, name, id);

CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    case_ids TEXT NOT NULL,
    policy TEXT NOT NULL CHECK (policy IN ('run_all', 'stop_on_first_failure')),
    login TEXT,
    environment_id TEXT REFERENCES environments
);
CREATE INDEX plans_by_project ON plans (project_id, name);

CREATE TABLE case_revisions (
    org_id TEXT NOT NULL REFERENCES organisations,
    case_id TEXT NOT NULL REFERENCES cases,
    revision BIGINT NOT NULL,
    format BIGINT NOT NULL,
    name TEXT NOT NULL,
    author TEXT NOT NULL, -- a token's id or a user's
    author_name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    note TEXT,
    environment_id TEXT REFERENCES environments ON DELETE SET NULL,
    keeps_base_url BIGINT NOT NULL DEFAULT 0,
    script TEXT NOT NULL,
    PRIMARY KEY (case_id, revision)
);

CREATE TABLE secrets (
    org_id TEXT NOT NULL REFERENCES organisations,
    owner_id TEXT NOT NULL, -- a case, an environment or a recording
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
    requester_name TEXT NOT NULL,
    subject_id TEXT, -- the case, group or plan that a run was asked of
    pinned_runner_id TEXT,
    idempotency_key TEXT,
    fingerprint TEXT NOT NULL,
    joinable BIGINT NOT NULL DEFAULT 1,
    status TEXT NOT NULL
        CHECK (status IN ('queued', 'running', 'passed', 'failed', 'error', 'cancelled', 'timed_out', 'lost')),
    reason TEXT,
    ending TEXT, -- the reason as data, where it was the server that ended the job
    runner_id TEXT,
    claim_id TEXT,
    lease_id TEXT UNIQUE,
    lease_expires_at BIGINT, -- NULL once the lease is given back
    timeout_ms BIGINT NOT NULL,
    deadline_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    finished_at BIGINT,
    UNIQUE (org_id, requester, idempotency_key),
    CHECK ((status IN ('queued', 'running')) = (finished_at IS NULL)),
    CHECK ((finished_at IS NULL) = (reason IS NULL)),
    CHECK (status <> 'queued' OR lease_id IS NULL),
    CHECK (status <> 'running' OR lease_expires_at IS NOT NULL)
);
CREATE INDEX jobs_queue ON jobs (org_id, created_at) WHERE status = 'queued';
CREATE INDEX jobs_unfinished ON jobs (requester, fingerprint) WHERE finished_at IS NULL;
CREATE INDEX jobs_leased ON jobs (runner_id, lease_expires_at) WHERE lease_expires_at IS NOT NULL;
CREATE INDEX runs_by_time ON jobs (project_id, created_at, id) WHERE kind = 'run';
CREATE INDEX runs_by_status ON jobs (project_id, status, created_at, id) WHERE kind = 'run';
CREATE INDEX runs_by_source ON jobs (project_id, source, created_at, id) WHERE kind = 'run';
CREATE INDEX runs_by_status_and_source ON jobs (project_id, status, source, created_at, id) WHERE kind = 'run';
CREATE INDEX runs_by_subject ON jobs (project_id, subject_id, created_at, id, status, source) WHERE kind = 'run';

CREATE VIEW unrevoked_runners AS
SELECT r.id, r.org_id, COALESCE(r.given_name, r.name) AS name, r.online_until, r.takes, r.owner_id,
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
  AND (j.pinned_runner_id IS NULL OR j.pinned_runner_id = r.id)
  AND (r.project_ids IS NULL OR r.project_ids LIKE '%' || j.project_id || '%')
  AND (r.takes = 'all' OR r.takes = 'own' AND (j.requester = r.owner_id OR j.pinned_runner_id = r.id
       AND j.requester IN (SELECT id FROM tokens WHERE created_by = r.owner_id)));

-- Position 0 is the login case, which a recording may have too. A run's own cases count from 1.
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
    outcome TEXT, -- the status that it was tallied with
    -- Copied from the run, so that one index filters and orders a case's history.
    created_at BIGINT NOT NULL,
    source TEXT NOT NULL,
    subject_id TEXT,
    final_status TEXT,
    PRIMARY KEY (run_id, position),
    FOREIGN KEY (case_id, revision) REFERENCES case_revisions
);
CREATE INDEX run_cases_by_case ON run_cases (case_id, created_at, run_id, position, source, subject_id, final_status);
CREATE INDEX run_cases_unpassed ON run_cases (run_id, position) WHERE outcome <> 'passed';

CREATE TABLE step_results (
    org_id TEXT NOT NULL REFERENCES organisations,
    run_id TEXT NOT NULL,
    position BIGINT NOT NULL,
    step BIGINT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (run_id, position, step),
    FOREIGN KEY (run_id, position) REFERENCES run_cases
);

-- A project's case results in each half hour.
CREATE TABLE result_tallies (
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    begins_at BIGINT NOT NULL,
    results BIGINT NOT NULL,
    passed BIGINT NOT NULL,
    passed_ms BIGINT NOT NULL,
    PRIMARY KEY (project_id, begins_at)
);

-- The latest passes and failures of one revision of a case, in one place.
CREATE TABLE streaks (
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    case_id TEXT NOT NULL REFERENCES cases,
    place TEXT NOT NULL, -- a keyed hash of the environment and the base URL
    revision BIGINT NOT NULL,
    recent TEXT NOT NULL, -- P or F for each, oldest first
    flips BIGINT NOT NULL,
    noted_at BIGINT NOT NULL,
    PRIMARY KEY (case_id, place)
);
CREATE INDEX flaky_streaks ON streaks (project_id, flips, noted_at) WHERE flips >= 3;

CREATE TABLE repairs (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    case_id TEXT NOT NULL REFERENCES cases,
    step BIGINT NOT NULL,
    target BIGINT NOT NULL,
    recorded_picture TEXT,
    old_locator TEXT NOT NULL,
    new_locator TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'accepted', 'rejected', 'outdated')),
    times BIGINT NOT NULL,
    last_run_id TEXT NOT NULL REFERENCES jobs,
    created_at BIGINT NOT NULL,
    decided_by TEXT,
    decided_at BIGINT,
    accepted_in BIGINT,
    CHECK ((state = 'accepted') = (accepted_in IS NOT NULL))
);
CREATE INDEX repairs_by_case ON repairs (case_id, state);
CREATE INDEX repairs_by_state ON repairs (project_id, state, created_at, id, case_id);

CREATE VIEW repair_items AS
SELECT r.id, r.org_id, r.project_id, r.case_id, r.step, r.target, r.recorded_picture, r.old_locator AS "old",
       r.new_locator AS "new", r.state, r.times, r.last_run_id, r.created_at, r.decided_by, r.decided_at,
       r.accepted_in, c.name AS case_name, c.deleted_at AS case_deleted_at
FROM repairs r JOIN cases c ON c.id = r.case_id;

-- Which item each repair in a step's result is filed under.
CREATE TABLE repair_sightings (
    org_id TEXT NOT NULL REFERENCES organisations,
    run_id TEXT NOT NULL,
    position BIGINT NOT NULL,
    step BIGINT NOT NULL,
    repair BIGINT NOT NULL,
    repair_id TEXT NOT NULL REFERENCES repairs,
    PRIMARY KEY (run_id, position, step, repair),
    FOREIGN KEY (run_id, position, step) REFERENCES step_results
);

CREATE TABLE pictures (
    org_id TEXT NOT NULL REFERENCES organisations,
    id TEXT NOT NULL,
    job_id TEXT NOT NULL REFERENCES jobs,
    draft BIGINT NOT NULL, -- a recording's, which no saved step is known to refer to
    PRIMARY KEY (org_id, id)
);
CREATE INDEX pictures_in_draft ON pictures (job_id) WHERE draft = 1;
CREATE INDEX pictures_by_job ON pictures (job_id);

-- Pictures that may show a secret, until their files are deleted.
CREATE TABLE dropped_pictures (
    org_id TEXT NOT NULL REFERENCES organisations,
    id TEXT NOT NULL,
    job_id TEXT NOT NULL,
    PRIMARY KEY (org_id, id)
);

CREATE TABLE recordings (
    id TEXT PRIMARY KEY REFERENCES jobs,
    org_id TEXT NOT NULL REFERENCES organisations,
    base_url TEXT NOT NULL,
    start_url TEXT NOT NULL,
    group_id TEXT REFERENCES case_groups ON DELETE SET NULL,
    case_id TEXT REFERENCES cases,
    revision BIGINT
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

-- What a case touched when it last passed.
CREATE TABLE footprints (
    org_id TEXT NOT NULL REFERENCES organisations,
    case_id TEXT PRIMARY KEY REFERENCES cases,
    revision BIGINT NOT NULL,
    touched TEXT NOT NULL,
    mapping TEXT -- from its last mapping run
);

-- One version of a source file in one build: its functions and the hashes of its lines.
CREATE TABLE sources (
    id TEXT PRIMARY KEY, -- a keyed hash of the project and the shape
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    path TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    shape TEXT NOT NULL
);
CREATE INDEX sources_by_project ON sources (project_id, seen_at, id, path);

CREATE TABLE source_imports (
    org_id TEXT NOT NULL REFERENCES organisations,
    source_id TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    name_hash BIGINT NOT NULL, -- of the imported file's name
    PRIMARY KEY (source_id, name_hash)
);
CREATE INDEX source_imports_by_name ON source_imports (name_hash, source_id);

CREATE TABLE case_sources (
    org_id TEXT NOT NULL REFERENCES organisations,
    source_id TEXT NOT NULL REFERENCES sources,
    case_id TEXT NOT NULL REFERENCES cases,
    functions TEXT NOT NULL,
    PRIMARY KEY (case_id, source_id)
);
CREATE INDEX case_sources_by_source ON case_sources (source_id, case_id, functions);

CREATE TABLE run_watches (
    org_id TEXT NOT NULL REFERENCES organisations,
    run_id TEXT PRIMARY KEY REFERENCES jobs,
    watch TEXT NOT NULL
);
