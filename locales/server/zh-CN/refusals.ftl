refusal-unauthenticated = 你已退出登录
refusal-forbidden = 无权进行此操作
refusal-not_found = 未找到
refusal-invalid = 请求有误
refusal-conflict = 操作未完成
refusal-too_many_attempts = 尝试次数过多
refusal-too_many_requests = 请求过于频繁
refusal-storage = 服务器出错

error-no-page = 这个地址没有内容。
error-bad-address = 地址中的参数有误，请检查是否复制完整。
error-in-field = { $field ->
    [name] 名称{ $problem }
   *[other] { $field }: { $problem }
}
error-storage = 服务器无法读写存储，详情见服务器日志。
error-run-started = 运行 { $run } 已经开始，但目前无法读取。请勿再次发起，稍后按此 ID 查询。{ $cause }
error-run-in-doubt = 运行可能已经开始，ID 为 { $run }。再次发起前，请先按此 ID 查询。{ $cause }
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
    [proposal] 提案
    [project] 项目
    [run] 运行记录
    [runner] 执行器
    [secret] 密文
    [token] Token
   *[other] 对象
}。请检查链接，或切换组织。
link-not-valid = 链接无效：它已被撤销，或者没有复制完整。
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
too-many-requests = 最近一分钟的请求过多，请 { $seconds } 秒后再试。
queue-full = 本组织已有 { $most } 个任务在排队，达到上限。请等待部分任务完成或取消它们后重试。
too-many-passwords = 密码错误次数过多，请 { $seconds } 秒后再试。
set-up-already = 服务器已完成初始化，该链接已失效。请直接登录。
email-taken = { $email } 已有账号。请换一个邮箱或数据目录。
owner-needed = 组织至少需要一位所有者。请先将其他成员设为所有者。
member-already = { $email } 已经是成员。
token-is-not-theirs = { $id } 不是该成员创建或最近轮换的 Token
invitation-spent = 邀请已被使用、撤回或已过期。请向管理员索取新的链接。

is-required = 此项必填
name-taken = 名称已被使用，请换一个
must-tick-one = 请至少勾选一项
must-be-between = 须在 { $least } 到 { $most } 之间
must-be-seconds = 须为大于 0 且不超过 { $most } 的秒数
must-be-at-most = 最多 { $most } 项
must-be-at-most-bytes = 最长 { $most } 字节
must-each-be-at-most-bytes = 每个值最长 { $most } 字节
must-be-plain-name = 只能包含字母、汉字、数字以及 _ - .
must-have-plain-names = 名称只能包含字母、汉字、数字以及 _ - .
must-not-be-number = 不能是纯数字，数字编号留给录制时产生的密文
must-hold-cases = 须包含 1 到 { $most } 个用例
must-be-url = 须为完整的 http 或 https 地址，例如 http://localhost:3000/
must-lack-credentials = 不能包含用户名或密码，否则它们会被明文保存
must-lack-query = 不能带查询参数或 # 片段，因为路径会接在它后面
must-be-origin = 须为 https://shop.example 这样的源，不带路径或通配符
origin-required = 没有基础地址时必须填写
variable-twice = “{ $name }”重复了
url-is-own-server = { $origin } 是 CueCast 服务器自身，请填写被测应用的地址
url-not-allowed = { $origin } 不在允许范围内。任务只能访问 localhost 等本机地址和项目设置中允许的源
url-shares-console-host = 控制台也在 { $host } 上，被测应用会收到控制台的 Cookie。请为控制台单独分配一个主机名，并用 --public-url 启动服务器
environment-name-taken = 项目中已有同名环境，请换一个名称。
environment-in-use = 计划“{ $plan }”正在使用该环境，请先修改计划。
secret-name-taken = { $kind ->
    [case] 用例
   *[environment] 环境
}“{ $name }”中已有同名密文，请换一个名称。
incognito-with-login = “{ $name }”是无痕用例，总是从干净的会话开始，无法复用登录准备。请为它使用没有登录准备的计划和环境。

must-be-json = 须为{ $what ->
    [boolean] { " " }true 或 false
    [natural] 整数，且不能为负或过大
    [integer] 整数
    [number] 数字
    [string] 字符串
    [array] 数组
    [object] 对象
   *[other] { " " }{ $what }
}
must-be-one-of = 须为以下之一：{ $names }
must-hold-items = 须为包含 1 到 { $most } 项的数组
holds-wrong-type = 含有类型错误的值，应为 { $expected }
is-given-twice = 出现了两次
is-malformed = 格式不正确
is-nested-too-deeply = 嵌套超过 { $most } 层
is-not-json = 不是 JSON，错误位于第 { $line } 行第 { $column } 列
is-unknown-field = 不应出现在这里。可用的字段：{ $count ->
    [0] 无
   *[other] { $names }
}
is-not-for-this-action = 不应出现在这里。这种操作不接受此字段
is-only-for-a-role = 不应出现在这里。只有 role 才能带 name
must-have-one-selector = 须恰好包含 ref、role、label、text、placeholder、test_id、css 之一，现有 { $count } 个。可用 name（配合 role）、has_text 或 within 缩小范围
must-be-assertion = 须为 assert 或 assert_text
group-not-empty = 该分组中还有用例或子分组，请先移动或删除它们。
case-lacks-screenshot = 该用例没有这张截图。
secret-lacks-origin = 不在此密文允许的源之中，管理员可以添加
pairing-code-spent = 此配对码已使用或已过期，请刷新控制台。
browser-signed-out = 此浏览器已退出登录，请登录控制台。
not-in-organisation = 你不属于该组织，请检查 ID。
token-has-ended = 此令牌已过期或已被撤销，请新建一个。
account-just-made = { $email } 刚刚注册了账号，请用该账号的密码重试。
cursor-is-unknown = 不是此列表的 next_cursor，请从第一页重新开始
body-too-large = 传输中断，或超过了 { $most } MB
