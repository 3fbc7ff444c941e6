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
rows-no-plain-column = The case has no column "{ $column }" that is not secret already.
rows-overtaken = Someone changed the rows since you opened them, so nothing was saved. Open them again, and repeat your edit.
rows-other-columns = Rows can be added only with the table's own columns: { $columns }.
rows-unnamed-column = Column { $number } needs a name.
rows-need-a-row = Fill in at least one row.

# What is wrong with a file or with pasted cells. Blank lines of a CSV file are not counted.
rows-file-unknown = The file is neither CSV nor XLSX. Save it as "Excel Workbook (.xlsx)" or "CSV UTF-8", without a password.
rows-file-too-large = A file may be up to { $most } MB.
rows-file-empty = There are no rows. The first line names the columns, and each line below it is a row.
rows-file-sheets = Several sheets of the workbook could be the table. Give the number of the sheet to read.
rows-file-encoding = Line { $line } has characters that cannot be read. Save the file as "CSV UTF-8" or as XLSX.
rows-file-rounded = Line { $line } holds "{ $value }": a spreadsheet has rounded a long number. Format its column as text, and enter the number again.
rows-file-open-quote = Line { $line } has a quotation mark that is never closed.
rows-file-no-heading = Line { $line } has a value in column { $column }, which has no name. Name the column, or put a value that holds a comma in quotation marks.
rows-file-not-data = Line { $line } looks like units or a total, and would run as a row. Remove it. If it is data, move it between other rows.
rows-file-no-headings = The first line must name the columns, and it holds the number { $value }.

# The Rows tab.
rows-tab = Rows
rows-none = Run this case with several sets of data
rows-advice = Paste or upload a table, or type one below. Start with the values that the case was recorded with: the steps that hold them will then follow each row.
rows-count =
    { $count ->
        [one] 1 row
       *[other] { $count } rows
    }
rows-about = The case runs once for each row. A step uses a column as {"{{name}}"}.
rows-one-record = Step { $step } acts on the same record whichever row runs. If each row has its own, describe the step's element by a column.
rows-pinned = Nothing was saved: step { $step } would use the record "{ $record }" for every row. Save only the recorded row first, and use "Pick another element" on that step, or capture the record's number and use it there. If the records exist already, add a column that names each row's record, with "{ $record }" in the first row.
rows-pinned-new-step = Nothing was saved: step { $step } would use the record "{ $record }" for every row. Remove that step, and name its record by a column, or by a number that an earlier step captures.
rows-pinned-in-flow = Nothing was saved: step { $step }, in a flow, would use the record "{ $record }" for every row. Have the flow name its record by an input, or by a number that it captures.
rows-unused = No step uses these columns: { $columns }.
rows-all-unused = No enabled step uses any column of its rows, so every row would do the same. Write { $reference } in a step, or remove the rows.
rows-row = Row { $row }
rows-more-changes = { $count } more changes to rows
rows-new-column = New column
rows-column-name = Name of column { $number }
rows-cell-label = Row { $row }, column { $column }
rows-blanks-hint = Fill in the blank row or column to add it. An empty secret cell keeps its value.
rows-secret = Secret
rows-secret-column = Secret column of the rows
rows-enter-secret = Enter a value
rows-make-secret = Make secret: { $column }
rows-make-secret-question = Encrypt the column "{ $column }"? Its values are removed from earlier revisions and reports, and the case's screenshots are deleted. This cannot be undone, and unsaved edits here are dropped.
rows-delete-column = Delete the column { $column }
rows-delete-column-question = Delete the column "{ $column }" from every row?
rows-delete-row = Delete row { $row }
rows-paste = Paste cells
rows-cells = Cells
rows-cells-hint = Copy them from a spreadsheet, with the line that names the columns.
rows-upload = Upload a file
rows-file = CSV or XLSX file
rows-file-hint = Its first line names the columns.
rows-sheet = Sheet number (optional)
rows-sheet-hint = Needed if several sheets of the workbook have tables.
rows-secret-columns = Secret columns (optional)
rows-secret-columns-hint = Their names, with commas between them. A column such as "password" is secret anyway.
rows-append = Add to the present rows
rows-append-hint = Otherwise they are replaced.

case-duplicate = Duplicate
case-copy-name = { $name } (copy)
case-duplicated = This is the copy.
