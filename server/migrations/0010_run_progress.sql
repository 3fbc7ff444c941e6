-- A run's progress is counted as results arrive, so that reading it costs the same however many cases the run has.
ALTER TABLE jobs ADD COLUMN steps_done BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN steps_total BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN cases_done BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN cases_total BIGINT NOT NULL DEFAULT 0;

UPDATE jobs SET (steps_done, steps_total, cases_done, cases_total) = (
    SELECT COALESCE(SUM(c.steps_done), 0), COALESCE(SUM(c.step_count), 0), COUNT(c.verdict), COUNT(*)
    FROM run_cases c WHERE c.run_id = jobs.id AND c.position > 0)
WHERE kind = 'run';
