-- The server rewrites the revisions of an earlier format when it starts (src/upgrade), and then fills `step_id` in.
CREATE INDEX revisions_by_format ON case_revisions (format, case_id);

DROP VIEW repair_items;
ALTER TABLE repairs ADD COLUMN step_id TEXT;
CREATE VIEW repair_items AS
SELECT r.id, r.org_id, r.project_id, r.case_id, r.step, r.step_id, r.target, r.recorded_picture,
       r.old_locator AS "old", r.new_locator AS "new", r.state, r.times, r.last_run_id, r.created_at,
       r.decided_by, r.decided_at, r.accepted_in, c.name AS case_name, c.deleted_at AS case_deleted_at
FROM repairs r JOIN cases c ON c.id = r.case_id;

-- What opening the start URL set off, while an agent records. It is sealed for the same reason as the steps.
ALTER TABLE recordings ADD COLUMN sealed_opening TEXT;
