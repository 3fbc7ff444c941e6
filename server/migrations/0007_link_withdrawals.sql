-- A shared link's signature covers this count, so raising it withdraws every link made so far.
ALTER TABLE jobs ADD COLUMN link_withdrawals BIGINT NOT NULL DEFAULT 0;
