hand-needs-own-browser = 手动录制需要使用你自己的浏览器。请安装 CueCast 扩展，并在该浏览器中登录控制台。

browser-revoked = 管理员已吊销此浏览器。可以在它的侧边栏中重新连接，作为新的执行器加入。
