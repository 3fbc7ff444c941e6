spreadsheet-damaged = The file is not a whole XLSX workbook ({ $cause }).
spreadsheet-unzips-too-large = The file unzips to more than { $most } MB.
file-not-text = It is neither text nor an XLSX workbook.
file-too-large = It is larger than { $most } MB.
file-text-too-long = It holds more than { $most } MB of text.

## The check's sentence. Each condition follows the last.

expect-download = a downloaded file
download-named = { $file } named "{ $name }"
download-size-least = { $file } of at least { $least } bytes
download-size-most = { $file } of at most { $most } bytes
download-size-between = { $file } of { $least } to { $most } bytes
download-holding = { $file } that holds "{ $text }"

## What the check found

found-no-download = the case has downloaded no file
found-download-checked = nothing has been downloaded since "{ $name }", which an earlier step checked
found-download-unfinished = "{ $name }" has not finished downloading, or Chrome is waiting for an answer about it
found-download-failed = the download of "{ $name }" failed ({ $cause })
found-download-name = the newest file is named "{ $name }"
found-download-size = "{ $name }" has { $bytes } bytes
found-download-text = "{ $name }" reads "{ $actual }"
found-download-unread = the server could not read "{ $name }" ({ $cause })
failed-download-unreadable = The text of "{ $name }" cannot be checked. { $cause }
browser-file-unreadable = the downloaded file could not be opened. Turn on "Allow access to file URLs" in the extension's details
log-download-checked = Checked "{ $name }", of { $bytes } bytes
log-file-withheld = The file is not kept with the report, because it may hold a secret
log-file-too-large = The file is not kept with the report, because it is larger than { $most } MB

## The side panel

panel-download-offer = A file was downloaded
panel-download-name = File name (* stands for any text)
panel-download-text = Text that it must hold
panel-download-least = Smallest size, in bytes
panel-download-most = Largest size
panel-download-check = Add this check
panel-download-dismiss = No check
panel-download-sizes = The smallest size cannot be above the largest.
