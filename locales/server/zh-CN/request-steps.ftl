seen-requests = 录制时的请求（{ $count }）
seen-requests-hint = 选择一个，以它为起点添加请求步骤。录制不保存 ID、查询参数和请求体，请自行填写。
report-request = 请求
report-request-unanswered = 没有响应
