-- How an item's clean-up stands. NULL where it has none, or the item was skipped.
ALTER TABLE run_cases ADD COLUMN cleanup TEXT;

-- The cases that run before a plan's own, and those that run after them whatever happened.
ALTER TABLE plans ADD COLUMN setup_case_ids TEXT NOT NULL DEFAULT '[]';
ALTER TABLE plans ADD COLUMN cleanup_case_ids TEXT NOT NULL DEFAULT '[]';
