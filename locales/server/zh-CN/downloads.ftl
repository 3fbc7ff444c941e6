report-file = 下载的文件
report-file-size = { $bytes } 字节
report-file-expired = 它已随本次运行的截图一起删除。
report-file-left-out = 它只保存在服务器上的报告中。
