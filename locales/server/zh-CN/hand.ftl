hand-needs-own-browser = 手动录制需要使用你自己的浏览器。请安装 CueCast 扩展，并在该浏览器中登录控制台。
