-- An agent's change to a case or a flow, which waits for a person. Its content is a draft: a row of case_revisions
-- whose number is 2^30 or more. So a run freezes it as it does any revision, and the case never points to it.
CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organisations,
    project_id TEXT NOT NULL REFERENCES projects,
    case_id TEXT NOT NULL REFERENCES cases,
    kind TEXT NOT NULL CHECK (kind IN ('edit', 'archive')),
    state TEXT NOT NULL CHECK (state IN ('waiting', 'accepted', 'rejected', 'outdated', 'replaced')),
    reason TEXT NOT NULL,
    author TEXT NOT NULL, -- a token's id or a user's
    author_name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    base_revision BIGINT NOT NULL,
    trusted_revision BIGINT NOT NULL, -- the last that a person saved or that passed
    first_draft BIGINT NOT NULL, -- as its author wrote it, or the base where the steps stay as they are
    draft BIGINT NOT NULL, -- with what its passing runs have taught it
    filed_before TEXT NOT NULL,
    filed_after TEXT NOT NULL,
    weakens BIGINT NOT NULL,
    likeness TEXT NOT NULL, -- a keyed hash, equal for the same change to different cases
    passed_run_id TEXT REFERENCES tasks ON DELETE SET NULL,
    last_run_id TEXT REFERENCES tasks ON DELETE SET NULL,
    last_status TEXT,
    decided_by TEXT,
    decided_at BIGINT,
    comment TEXT,
    accepted_in BIGINT,
    replaced_by TEXT
);
CREATE INDEX proposals_by_case ON proposals (case_id, state);
CREATE INDEX proposals_by_project ON proposals (project_id, created_at, id, state);
CREATE INDEX proposals_by_passed_run ON proposals (passed_run_id);
CREATE INDEX proposals_by_last_run ON proposals (last_run_id);

CREATE VIEW proposal_items AS
SELECT p.*, c.name AS case_name, c.is_flow, c.deleted_at AS case_deleted_at
FROM proposals p JOIN cases c ON c.id = p.case_id;

-- A case's secret that came with a proposal. Only a job whose steps use it is given it.
ALTER TABLE secrets ADD COLUMN proposed BIGINT NOT NULL DEFAULT 0;
