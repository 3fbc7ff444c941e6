spreadsheet-damaged = 该文件不是完整的 XLSX 工作簿（{ $cause }）。
spreadsheet-unzips-too-large = 该文件解压后超过 { $most } MB。
