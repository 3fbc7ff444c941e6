-- A case runs once for each row of its table. The table is kept apart from the script, which every result reads.
ALTER TABLE case_revisions ADD COLUMN row_table TEXT NOT NULL DEFAULT '{}';
ALTER TABLE recordings ADD COLUMN row_table TEXT NOT NULL DEFAULT '{}';

-- The item's row, from 1, and how many its case has.
ALTER TABLE run_cases ADD COLUMN table_row BIGINT;
ALTER TABLE run_cases ADD COLUMN table_rows BIGINT NOT NULL DEFAULT 0;

-- Where a run's cases have different environments: an index into the settings in its options, and whether the item
-- is that setting's login.
ALTER TABLE run_cases ADD COLUMN setting BIGINT;
ALTER TABLE run_cases ADD COLUMN signs_in BIGINT NOT NULL DEFAULT 0;
