found-no-day = 没有日历显示 { $date }，也无法翻到这一天
found-day-twice = 有多个日历显示 { $date }
found-other-month = 那是 { $month } 的某一天。要翻动日历，请点击文本 { $reference }
failed-time-zone = 此浏览器不认识项目的时区。请更新 Chrome，或在项目设置中另选时区。
failed-bad-seed = 密文“{ $name }”不是动态验证码的密钥。请填入应用开启两步验证时给出的 Base32 密钥或 otpauth:// 链接。
log-awaiting-code = 等待下一个动态验证码
