refusal-unauthenticated = 你已退出登录
refusal-forbidden = 无权进行此操作
refusal-not_found = 未找到
refusal-invalid = 请求有误
refusal-conflict = 操作未完成
refusal-too_many_attempts = 尝试次数过多
refusal-storage = 服务器出错

error-no-page = 这个地址没有内容。
error-bad-address = 地址中的参数有误，请检查是否复制完整。
error-storage = 服务器无法读写存储，详情见服务器日志。
error-foreign-origin = 该请求并非来自 { $origin } 的页面，因此未执行。如果使用了反向代理，请在启动服务器时加上 --public-url。
error-not-member = 你不是当前组织的成员。请切换组织，或向管理员索取邀请链接。
error-role = 只有组织的{ $role ->
    [owner] 所有者
   *[admin] 管理员
}才能进行此操作，请联系他们。
error-unknown = 当前组织中没有这个{ $what ->
    [case] 用例
    [environment] 环境
    [group] 分组
    [invitation] 邀请
    [member] 成员
    [plan] 计划
    [project] 项目
    [run] 运行记录
    [runner] 执行器
    [secret] 密文
    [token] Token
   *[other] 对象
}。请检查链接，或切换组织。
link-not-valid = 链接无效，请检查是否复制完整。
link-expired = 链接已过期。重新获取报告即可得到新链接。

# What is wrong with a field. The API puts the field's name in front.
must-be-name = 须为一行，长度 1 到 { $most } 个字符
must-be-number = 须为整数
must-be-offered = 请从给出的选项中选择
must-be-email = 须为邮箱地址，例如 name@example.com
must-be-password = 长度须为 { $least } 到 { $most } 个字符
is-wrong = 不正确

session-ended = 登录已失效，请重新登录。
wrong-sign-in = 邮箱或密码不正确。
too-many-passwords = 密码错误次数过多，请 { $seconds } 秒后再试。
set-up-already = 服务器已完成初始化，该链接已失效。请直接登录。
email-taken = { $email } 已有账号。请换一个邮箱或数据目录。
owner-needed = 组织至少需要一位所有者。请先将其他成员设为所有者。
member-already = { $email } 已经是成员。
invitation-spent = 邀请已被使用、撤回或已过期。请向管理员索取新的链接。
