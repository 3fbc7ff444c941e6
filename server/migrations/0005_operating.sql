-- Who changed a token, a member or a secret. Rows are only ever added.
CREATE TABLE audit_events (
    org_id TEXT NOT NULL REFERENCES organisations,
    id TEXT NOT NULL, -- after its prefix, it begins with the time
    happened_at BIGINT NOT NULL,
    action TEXT NOT NULL,
    actor_id TEXT, -- a token's id or a user's; NULL for a command on the server's own machine
    actor_name TEXT,
    subject_id TEXT NOT NULL,
    subject_name TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (org_id, id)
);

ALTER TABLE jobs ADD COLUMN pictures_expired BIGINT NOT NULL DEFAULT 0;

CREATE INDEX repairs_by_run ON repairs (last_run_id);
