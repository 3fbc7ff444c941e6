storage = Storage
storage-used = Space used
storage-used-hint = Equal screenshots are stored once.
storage-screenshots = Screenshots
storage-files = { $screenshots }, stored as { $files ->
        [one] 1 file
       *[other] { $files } files
    }
storage-measuring = Older files still to be measured: { $files }
storage-free = Free on the server's disk
storage-retention = Retention
storage-retention-hint = Recordings, runs that did not pass and each case's latest run keep their screenshots.
storage-retention-limited = Whatever you choose, this server deletes a run's screenshots after { $days ->
        [one] 1 day
       *[other] { $days } days
    }. Recordings and each case's latest run keep theirs.
storage-days = Days to keep the screenshots of passing runs
storage-days-hint = Leave it empty to keep them for ever. Saving deletes older ones at once, in every project. Reports stay.
must-be-days = must be a whole number from 1 to { $most }, or empty
error-disk-full = The server's disk is full, so it takes no new runs or screenshots. Free some space on it, or keep screenshots for fewer days under Settings > Storage.
audited-retention_set = Changed how long "{ $name }" keeps the screenshots of passing runs
