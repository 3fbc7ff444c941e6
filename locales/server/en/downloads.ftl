report-file = Downloaded file
report-file-size = { $bytes } bytes
report-file-expired = It was deleted with the run's screenshots.
report-file-left-out = It is only in the report on the server.
