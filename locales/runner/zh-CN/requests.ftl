must-be-reply-path = 必须是 JSONPath（如 $.data.id），或带分组的正则表达式（如 /orders/(\d+)）
must-be-json-path = 其中的 JSONPath 在第 { $position } 个字符处有误
must-be-shallow-path = 其中的 JSONPath 括号嵌套超过 { $most } 层
must-lack-body = 在 { $method } 请求中必须为空
must-be-json-body = 看起来是 JSON，但第 { $line } 行有误。如需原样发送，请添加 Content-Type 请求头
must-be-header-names = 名称只能包含字母、数字和连字符
must-be-header-lines = 值不能包含换行
must-lack-browser-header = 不能包含 { $name }，它由浏览器自行填写

log-request-signed = 已附带凭据请求头 { $headers }
log-request-answered = { $request } 返回了 { $status }
log-request-captured = 已将“{ $value }”保存为 { $variable }

failed-request-value = { $reference } 的值不能放在请求的这个位置，因此没有发送。
failed-request-path = 路径 { $path } 无效：{ $problem }。
failed-request-unsent = 无法发送 { $request }：{ $cause }。
failed-request-unanswered = { $request } 没有得到响应：{ $cause }。
failed-request-in-doubt = { $request } 没有得到响应：{ $cause }。应用可能已经执行了它，因此不会再次发送。
failed-request-redirect = { $request } 返回了重定向，但没有继续跟随。{ $reason }
failed-request-redirects = { $request } 被重定向了 { $most } 次以上。
failed-request-large = { $request } 的响应超过 { $most } MB，超出了一个步骤能读取的大小。
failed-request-status = { $request } 返回了 { $status }。
failed-request-error = { $request } 返回了 { $status }，但响应内容表明它失败了。
failed-request-sign-in = { $request } 被重定向到了登录页 { $url }。
failed-request-error-page = { $request } 被重定向到了错误页 { $url }。
failed-request-no-value = { $request } 返回了 { $status }，但响应中 { $path } 处没有值。
failed-request-several = { $request } 返回了 { $status }，但响应中 { $path } 处有 { $count } 个值，而这里只能有一个。
failed-request-other-value = { $request } 返回了 { $status }，但响应中 { $path } 处的值与预期不符。
request-timed-out = 等待 { $seconds } 秒后超时
request-no-window = 任务的窗口已关闭
request-any-success = 任意成功状态
request-reply = { $status } { $body }

awaited-signature = 可用于该请求的凭据
found-no-signature = 页面没有向 { $origin } 发送过 Bearer 或 CSRF 请求头，也没有对应的 CSRF Cookie 或表单字段

found-not-sent = 上一次操作之后，页面没有发送过这样的请求
found-sent-unanswered = { $request } 还没有得到响应
found-sent-status = { $request } 返回了 { $status }
found-sent-error = { $request } 的响应表明它失败了
