-- A JSON array of texts. Like its group, a case's tags are no part of a revision.
ALTER TABLE cases ADD COLUMN tags TEXT NOT NULL DEFAULT '[]';
