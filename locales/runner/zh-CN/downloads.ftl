spreadsheet-damaged = 该文件不是完整的 XLSX 工作簿（{ $cause }）。
spreadsheet-unzips-too-large = 该文件解压后超过 { $most } MB。
file-not-text = 它既不是文本，也不是 XLSX 工作簿。
file-too-large = 它超过了 { $most } MB。
file-text-too-long = 其中的文本超过了 { $most } MB。

expect-download = 文件已下载
download-named = { $file }，名称为“{ $name }”
download-size-least = { $file }，不小于 { $least } 字节
download-size-most = { $file }，不大于 { $most } 字节
download-size-between = { $file }，大小为 { $least } 至 { $most } 字节
download-holding = { $file }，内容包含“{ $text }”

found-no-download = 本用例尚未下载任何文件
found-download-checked = “{ $name }”已由之前的步骤检查过，此后没有新的下载
found-download-unfinished = “{ $name }”尚未下载完，或 Chrome 正在等待对它的确认
found-download-failed = “{ $name }”下载失败（{ $cause }）
found-download-name = 最新的文件名为“{ $name }”
found-download-size = “{ $name }”的大小是 { $bytes } 字节
found-download-text = “{ $name }”的内容是“{ $actual }”
found-download-unread = 服务器未能读取“{ $name }”（{ $cause }）
failed-download-unreadable = 无法检查“{ $name }”的内容。{ $cause }
browser-file-unreadable = 无法打开下载的文件。请在扩展程序详情中开启“允许访问文件网址”
log-download-checked = 已检查“{ $name }”，共 { $bytes } 字节
log-file-withheld = 该文件可能含有密文，因此未随报告保存
log-file-too-large = 该文件超过 { $most } MB，因此未随报告保存

panel-download-offer = 已下载一个文件
panel-download-name = 文件名（* 代表任意文字）
panel-download-text = 必须包含的文本
panel-download-least = 最小字节数
panel-download-most = 最大字节数
panel-download-check = 添加此断言
panel-download-dismiss = 不检查
panel-download-sizes = 最小字节数不能大于最大字节数。
