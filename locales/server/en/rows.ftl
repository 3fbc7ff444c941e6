# What is wrong with a table.
rows-too-many = A table holds at most { $rows } rows and { $columns } columns.
rows-too-large = A table holds at most { $most } MB of text.
rows-too-many-secrets = A table holds at most { $most } secret cells.
rows-no-columns = A table needs at least one column.
rows-bad-column = Column { $number } is called "{ $column }". A column's name may hold only letters, digits, "_", "-" and ".".
rows-repeated-column = Two columns are called "{ $column }". Rename one.
rows-no-such-column = There is no column "{ $column }".
rows-cell-missing = Row { $row } lacks the column "{ $column }". Give "" for an empty cell.
rows-cell-extra = Row { $row } has the column "{ $column }", which the first row lacks.
rows-cell-not-text = Row { $row }, column "{ $column }": a cell holds text or a number.
rows-cell-too-long = Row { $row }, column "{ $column }": a cell holds at most { $most } KB.
rows-mask-unknown = Row { $row }, column "{ $column }" holds a mask that stands for no value of this secret column. Enter the value itself.
rows-column-is-stored = The values of "{ $column }" are stored as plain text already. Use "Make secret", which also removes them from earlier revisions and reports.

rows-secret-missing = Row { $row } has no value in the secret column "{ $column }". Enter it under Rows.
rows-in-case = "{ $name }" cannot run. { $problem }
rows-run-too-large = A run holds at most { $most } cases and rows. Run fewer at a time.
rows-import-lacks-secrets = The file has no values for the secret column "{ $column }". Enter them under Rows.
