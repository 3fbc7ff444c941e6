email = 邮箱
password = 密码
password-hint = 至少 8 个字符。
sign-in = 登录
sign-out = 退出登录
forgotten-password = 忘记密码？请服务器的维护者用“cuecast reset-password”重设。
sign-in-and-resend = 你填写的内容没有丢失。请在新标签页登录，再刷新本页即可重新提交。
outside-title = 选择组织
outside-advice = 你已不在之前的组织中。请选择其他组织，或向管理员索取邀请链接。

setup-needed = 服务器尚未初始化
setup-needed-advice = 请打开“cuecast serve”启动时输出的初始化链接，创建所有者账号。
setup-title = 初始化 CueCast
setup-intro = 先创建所有者账号，之后可以邀请团队成员。
setup-organisation-hint = 你的团队或公司名称。
setup-project = 第一个项目
setup-submit = 创建账号

join-title = 加入{ $organisation }
join-intro = { $email } 受邀成为{ $role }。
join-password-hint = 请设置至少 8 个字符的密码。如果该邮箱已有账号，请输入原密码。
join-submit = 加入
