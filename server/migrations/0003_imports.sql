-- A runner of an earlier release cannot read imported steps, so it is not given a job that has any.
ALTER TABLE runners ADD COLUMN reads_imported_steps BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN has_imported_steps BIGINT NOT NULL DEFAULT 0;

-- Which test of another tool a case was made from, so that importing it again makes no second case.
CREATE TABLE imported_cases (
    org_id TEXT NOT NULL REFERENCES organisations,
    case_id TEXT PRIMARY KEY REFERENCES cases,
    source TEXT NOT NULL, -- a keyed hash of the test's id, or of its name
    digest TEXT NOT NULL -- a keyed hash of what it did then, its passwords included
);

-- A secret that an imported export names. It has no value until someone sets one.
CREATE TABLE awaited_secrets (
    org_id TEXT NOT NULL REFERENCES organisations,
    owner_id TEXT NOT NULL, -- a case or an environment
    name TEXT NOT NULL,
    origins TEXT NOT NULL,
    PRIMARY KEY (owner_id, name)
);
