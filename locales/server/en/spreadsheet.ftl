spreadsheet-damaged = The file is not a whole XLSX workbook ({ $cause }).
spreadsheet-unzips-too-large = The file unzips to more than { $most } MB.
