-- Fills the one project of a new SQLite database: 10,000 cases, and 100,000 runs over the last 90 days.
-- Multiplying by a prime scatters names, ids and statuses as use would, and the same way each time.
CREATE TEMP TABLE here AS
SELECT org_id AS org, id AS project, CAST(unixepoch('subsec') * 1000 AS BIGINT) AS now FROM projects;
CREATE TEMP TABLE numbers AS
WITH RECURSIVE count (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM count WHERE n < 99999) SELECT n FROM count;

INSERT INTO runners (id, org_id, token_id, device_id, name, version, ephemeral, takes, online_until)
SELECT 'runner_' || n, org, (SELECT id FROM tokens WHERE kind = 'runner'), n, 'Runner ' || n, '1', 0, 'all', now + 86400000
FROM here, numbers WHERE n < 5;

-- Twenty groups, with nine subgroups each.
INSERT INTO case_groups (id, org_id, project_id, parent_id, name)
SELECT 'group_' || n, org, project, IIF(n < 20, NULL, 'group_' || (n % 20)), 'Area ' || n FROM here, numbers WHERE n < 200;

INSERT INTO cases (id, org_id, project_id, group_id, name, revision, created_at, recorder_name, recorder_source)
SELECT 'case_' || n, org, project, 'group_' || (n % 200), printf('Checks order flow %05d', n * 7919 % 10000), 1, now,
       'Agent', 'mcp'
FROM here, numbers WHERE n < 10000;

INSERT INTO case_revisions (org_id, case_id, revision, format, name, script, author, author_name, created_at)
SELECT org_id, id, 1, 1, name, json_object('base_url', 'http://localhost:3000', 'start_url', '/', 'steps', json(
           (SELECT json_group_array(json_object('action', 'navigate', 'url', '/orders/' || n)) FROM numbers WHERE rowid <= 20))),
       'token', 'Agent', created_at
FROM cases;

-- Each plan has twenty cases, and all begin with `case_0`.
CREATE TEMP TABLE members AS
SELECT 'plan_' || (n / 20) AS plan, n % 20 + 1 AS position, 'case_' || IIF(n % 20 = 0, 0, n) AS case_id
FROM numbers WHERE n < 1000;
INSERT INTO plans (id, org_id, project_id, name, case_ids, policy)
SELECT plan, org, project, 'Release ' || plan, json_group_array(case_id), 'run_all' FROM here, members GROUP BY plan;

-- One run in ten is of a plan. The only lost runs, and the only ones from the command line, are among the oldest.
CREATE TEMP TABLE asked AS
SELECT n, printf('run_%08x%016d', n * 2654435761 % 4294967296, n) AS id, now - (99999 - n) * 77760 AS at,
       IIF(n % 10 = 0, 'plan_' || (n / 10 % 50), 'case_' || (n * 7919 % 10000)) AS subject,
       CASE WHEN n < 3 THEN 'lost' WHEN n >= 99980 THEN 'queued' WHEN n >= 99975 THEN 'running'
            WHEN n % 97 < 82 THEN 'passed' WHEN n % 97 < 94 THEN 'failed' WHEN n % 97 < 96 THEN 'error'
            ELSE 'cancelled' END AS status,
       CASE WHEN n BETWEEN 3 AND 5 THEN 'cli' WHEN n % 7 < 4 THEN 'mcp' WHEN n % 7 < 6 THEN 'api' ELSE 'console' END AS source
FROM here, numbers;

INSERT INTO tasks (id, org_id, project_id, kind, name, options, source, requester, requester_name, subject_id,
                  arguments_hash, status, reason, timeout_ms, created_at, started_at, finished_at)
SELECT id, org, project, 'run', 'A run of ' || subject, '{}', source, 'token', 'Agent', subject, id, status,
       IIF(n < 99975, 'Step 7 failed: Waited 10 s for the button "Save", but it is not there.', NULL),
       600000, at,
       IIF(status = 'queued', NULL, at), IIF(n < 99975, at + 4000 + n % 3000, NULL)
FROM here, asked;

INSERT INTO run_cases (org_id, run_id, position, case_id, revision, name, step_count, verdict, duration_ms, outcome,
                       created_at, source, subject_id, final_status)
SELECT org, id, COALESCE(position, 1), COALESCE(case_id, subject), 1, 'Checks order flow', 20,
       IIF(n < 99975, '{"verdict":"passed"}', NULL), 4000 + n % 3000,
       CASE WHEN n >= 99975 OR status = 'cancelled' THEN NULL WHEN position < 20 THEN 'passed' ELSE status END,
       at, source, subject, IIF(n < 99975, status, NULL)
FROM here, asked LEFT JOIN members ON plan = subject;

UPDATE tasks SET (steps_total, cases_total) = (SELECT SUM(step_count), COUNT(*) FROM run_cases WHERE run_id = tasks.id)
WHERE status = 'running';

INSERT INTO jobs (id, org_id, project_id, task_id, handler, first_item, last_item, requester, status, reason,
                  lease_expires_at, timeout_ms, claim_restarts_limit, deadline_at, created_at, started_at, finished_at)
SELECT id, org_id, project_id, id, kind, 1, (SELECT COUNT(*) FROM run_cases WHERE run_id = tasks.id), requester, status,
       reason, IIF(status = 'running', now + 86400000, NULL), timeout_ms, 0, now + 86400000, created_at, started_at,
       finished_at
FROM here, tasks WHERE requester = 'token';

INSERT INTO step_results (org_id, run_id, position, step, result)
SELECT org_id, id, 1, n, json_object('index', n, 'status', 'passed', 'duration_ms', 30, 'url', '/')
FROM tasks, numbers WHERE status = 'running' AND numbers.rowid <= 10;

UPDATE cases SET (last_run_id, last_status, last_run_at) =
    (SELECT run_id, outcome, created_at FROM run_cases WHERE case_id = cases.id AND outcome IS NOT NULL
     ORDER BY created_at DESC LIMIT 1);
UPDATE cases SET verified_at = created_at WHERE last_status IS NOT NULL;

INSERT INTO result_tallies (org_id, project_id, begins_at, results, passed, passed_ms)
SELECT org, project, created_at / 1800000 * 1800000, COUNT(*), SUM(outcome = 'passed'),
       SUM(IIF(outcome = 'passed', duration_ms, 0))
FROM here, run_cases WHERE outcome IS NOT NULL GROUP BY 3;

-- One case in twenty is flaky, and as many have a repair waiting.
INSERT INTO streaks (org_id, project_id, case_id, place, revision, recent, flips, noted_at)
SELECT org, project, 'case_' || n, '', 1, IIF(n % 20 = 1, 'PPFPPPFFPP', 'PPPPPPPPPP'), IIF(n % 20 = 1, 4, 0), now - n
FROM here, numbers WHERE n < 10000;

INSERT INTO repairs (id, org_id, project_id, case_id, step, target, old_locator, new_locator, state, times,
                     last_run_id, created_at)
SELECT 'repair_' || n, org, project, 'case_' || n, 7, 0, '{"element":{"role":"button","name":"Save"}}',
       '{"element":{"role":"button","name":"Save changes"}}', 'waiting', 3, id, at
FROM here, asked WHERE n < 10000 AND n % 20 = 2;
