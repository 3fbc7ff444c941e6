-- A flow is stored as a case is, and has a signature in its script. Lists of cases leave it out.
ALTER TABLE cases ADD COLUMN is_flow BIGINT NOT NULL DEFAULT 0;
DROP INDEX cases_by_project;
DROP INDEX cases_to_count;
CREATE INDEX cases_by_project ON cases (project_id, name, id, deleted_at, group_id, last_status, verified_at, is_flow);
CREATE INDEX cases_to_count ON cases (project_id, deleted_at, group_id, is_flow);

-- The flows that the latest revision of each case or flow calls. An import may save a caller before its flow.
CREATE TABLE flow_calls (
    org_id TEXT NOT NULL REFERENCES organisations,
    caller_id TEXT NOT NULL REFERENCES cases,
    flow_id TEXT NOT NULL,
    PRIMARY KEY (caller_id, flow_id)
);
CREATE INDEX flow_calls_by_flow ON flow_calls (flow_id, caller_id);

-- The revision of each flow that a case of a run reaches, at any depth.
CREATE TABLE run_flows (
    org_id TEXT NOT NULL REFERENCES organisations,
    run_id TEXT NOT NULL REFERENCES tasks,
    case_id TEXT NOT NULL,
    flow_id TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (run_id, case_id, flow_id),
    FOREIGN KEY (flow_id, revision) REFERENCES case_revisions
);
CREATE INDEX run_flows_by_flow ON run_flows (flow_id, run_id);
