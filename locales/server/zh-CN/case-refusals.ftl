error-just-deleted = 所引用的对象刚刚被删除，因此未保存。请重试。
case-is-deleted = 用例“{ $name }”（{ $id }）已被删除。请先恢复，或不要选择它。
case-overtaken = 用例已不是版本 { $revision }，因此未保存。请查看最新内容后再操作。
case-lacks-revision = 用例没有这个版本。
case-lacks-step = 用例没有这个步骤。
case-in-flight = 执行器正在运行此用例（{ $job }），因此该值尚未设为密文。请等待运行结束，或先取消。
case-no-plain-value = 该步骤没有输入或断言任何明文，无可设为密文的内容。
must-be-step-number = 须为 1 到 { $most } 之间的步骤编号
must-be-whole-text = 已被遮盖或截断。请原样发回，或写出完整内容，密文写作 {"{{"}secret:NAME{"}}"}
must-be-few-tags = 最多只能有 { $most } 个标签
must-be-tag = 须为 1 到 { $most } 个字符，且不含逗号、双引号或反斜杠
must-choose-cases-once = case_ids、tags 和 all 须且只能给出一个
tag-is-unused = 没有用例带有标签“{ $tag }”
cases-not-runnable = 共有 { $count } 个用例，而一次运行须包含 1 到 { $most } 个。
group-name-taken = 该位置已有名为“{ $name }”的分组，请换一个名称。
group-not-runnable = 该分组及其子分组共有 { $count } 个用例，而一次只能运行 1 到 { $most } 个。请选择其他分组。

case-needs-a-step = 至少要保留一个启用的步骤
case-too-long = 最多 { $most } 个
case-unknown-name = 用到了未定义的 { $name }。请在前面的步骤中提取它，或在环境中定义；若要输入 {"{{"} 本身，请写作 {"{{{{"}
case-field-takes-secret = 该字段填写的是密文，明文会以未加密的形式保存。请设置密文，并将值写作 {"{{secret:名称}}"}
case-secret-name-taken = 已被此用例的其他密文使用
case-secret-name-tells = 不能包含密文的值
case-secret-place-gone = 其中有位置已不再含有该值。请检查列表后重新选择
case-secret-save-first = 除了值以外，该步骤还有未保存的修改。请先撤销这些修改，标记该值后再重新修改。
group-is-foreign = 不是此项目的分组
group-inside-itself = 不能是该分组自身或其子分组
group-too-deep = 分组最多嵌套 { $most } 层
must-be-filled = 不能为空
must-be-page-address = 须为路径，或 http、https 网址
must-be-free-of-password = 不能包含密码，否则密码会被保存下来
must-be-key = 须为按键名称，例如 Enter
must-be-variable = 须为不带花括号的变量名，只能包含文字、数字和 _ - .
must-be-pattern = 不是有效的正则表达式：{ $error }
must-be-some-bytes = 长度须为 1 到 { $most } 字节
case-is-foreign = 不是此项目的用例
case-is-repeated = 已在列表中
environment-is-foreign = 不是此项目的环境，可能已被删除。现有环境：{ $names }

run-ambiguous-name = “{ $title }”的第 { $step } 步用到了 { $name }，但它可能来自多个准备用例、数据行或列。请给每个值起不同的名称。
run-unknown-name = “{ $title }”的第 { $step } 步用到了未定义的 { $name }。请在前面的步骤中提取它，或选择定义了它的环境。
runner-none-online = 此项目没有在线的执行器，因此未开始运行。请打开装有 CueCast 扩展的 Chrome，并在侧边栏中允许它接收你的任务；或运行“cuecast runner”，并确认它的 Token 有效且可访问此项目。然后重试。
runner-outdated = 以下 { $count } 个执行器版本过旧，因此未开始运行：{ $runners }。{ runner-how-to-update }
runner-how-to-update = 登录了控制台的浏览器：{ extension-advice-outdated }使用 Token 的执行器：{ runner-advice-outdated }
runner-must-update = { $kind ->
    [browser] { extension-is-outdated }更新前无法录制或回放。{ extension-advice-outdated }
   *[token] 此执行器版本过旧，不再接收任务。{ runner-advice-outdated }
}
runner-unable = { $who ->
    [default] Token 的默认执行器
   *[named] 该执行器
}{ $problem ->
    [unknown] 未在当前组织注册
    [elsewhere] 只能用于其他项目
    [closed] 已设为不接任务
    [private] 只接其主人的任务
   *[offline] 已离线
}，因此未开始运行。请从用例或计划页面发起运行，并改选以下执行器之一：{ $able }
runner-only-by-name = 在线的只有此 Token 创建者的浏览器，须明确指定才会接收任务：{ $able }
runner-ambiguous = 任务要访问本机地址，而它在每台机器上是不同的应用。请从用例或计划页面发起运行，并选择以下执行器之一：{ $able }
