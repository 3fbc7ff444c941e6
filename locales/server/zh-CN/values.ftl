unique-make = 设为唯一值
unique-hint = 在这一步及后面显示该值的步骤中，加上每次运行都不同的部分。
unique-impossible = 无法设为唯一值：它为空，是日期、较短的数字或密文，或已经是唯一值

carry-title = 后面的步骤仍显示旧值
carry-hint = 尚未保存。明确指向该值的步骤会自动跟随。保留旧值的步骤可能操作旧记录，却仍然通过。
carry-doubtful = 勾选应使用新值的步骤
carry-manual = 以下步骤无法跟随：它们靠编号或另一种写法识别旧记录，或调用了含有旧值的流程，或者新值为空或是密文。保存后请提取该编号并使用它、给流程添加输入，或重新录制这些步骤。
carry-step = 第 { $number } 步：{ $sentence }
carry-too-many = 一次保存最多修改 { $most } 个输入值
carry-refused = 未保存，因为后面的步骤显示了被修改的值：{ $problems }。请带上 `carry` 重新提交，列出应跟随新值的步骤编号；都不跟随则填 []。
carry-refused-doubtful = 这些步骤可能只是碰巧相同：{ $steps }
carry-refused-manual = 这些步骤无法跟随，需要一并修改，例如提取记录的编号，或给所调用的流程添加输入：{ $steps }
carry-refused-in-callers = 调用方的这些步骤可能依赖该值，且无法跟随：{ $steps }
carry-refused-callers = 未保存，因为调用方的步骤依赖旧值：{ $steps }。请把该值改为输入并由这些调用方传入，或先修改这些步骤。
carry-callers = 调用方的以下步骤可能依赖旧值，且无法跟随。请把该值改为输入，或一并修改它们。
carry-caller-step = “{ $caller }”的第 { $step } 步

day-question = 运行时使用哪一天？
day-fixed = 固定为这一天
day-relative = 从运行当天起算的天数
day-date = 日期
day-days = 距运行当天的天数
day-days-hint = 0 是运行当天，-1 是前一天。
day-save = 设置日期
must-be-date = 必须是日期，例如 2027-01-07
must-be-day-offset = 与运行当天最多相差 { $most } 天

project-time-zone = 时区
project-time-zone-hint = 决定运行时的日期从哪一天算起。留空则各执行器使用自己的时区。
form-part-time_zone = 时区
must-be-time-zone = 必须是时区名称，例如 Asia/Shanghai

seed-question = 这是动态验证码吗？
seed = 动态验证码密钥
seed-hint = 应用开启两步验证时给出的密钥或 otpauth:// 链接。它会作为密文保存，每次运行都用它生成新的验证码。
seed-save = 使用密钥
must-be-seed = 必须是 Base32 密钥或 otpauth://totp 链接
