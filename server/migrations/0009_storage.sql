-- An organisation's equal pictures share one file, which is at pictures/<org_id>/<job_id>/<id>.jpg.
CREATE TABLE picture_files (
    org_id TEXT NOT NULL REFERENCES organisations,
    digest TEXT NOT NULL, -- the SHA-256 of its contents
    job_id TEXT NOT NULL, -- of the job that sent it first, which may be gone
    id TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    PRIMARY KEY (org_id, digest)
);

-- Both are NULL for a picture from before this migration. It has a file of its own, which the server then measures.
ALTER TABLE pictures ADD COLUMN digest TEXT;
ALTER TABLE pictures ADD COLUMN bytes BIGINT;
CREATE INDEX pictures_by_digest ON pictures (org_id, digest, bytes);

-- A server of schema 5 that is still running knows nothing of shared files. Without this table it can delete none.
ALTER TABLE dropped_pictures RENAME TO dropped_files;

-- How many days the pictures of passing runs are kept, where 0 is for ever. The installation's is the default of
-- organisations that have not chosen.
ALTER TABLE installation ADD COLUMN passed_picture_days BIGINT NOT NULL DEFAULT 0;
ALTER TABLE organisations ADD COLUMN passed_picture_days BIGINT;

-- What the fingerprints of earlier keys were made with. NULL until the key is rotated.
ALTER TABLE installation ADD COLUMN sealed_former_keys TEXT;
