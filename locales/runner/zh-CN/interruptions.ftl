skipped-absent = 此步骤是可选的，页面静止后没有出现{ $target }。
skipped-other-page = 此步骤是可选的，而标签页停在 { $url }，不是录制它的页面。
found-leading-step-skipped = 跳转到该页面的第 { $step } 步已被跳过，标签页停在 { $url }
agent-optional-skipped = 第 { $step } 步已录制但未执行，因此无法确认其目标是否正确。{ $reason }

interruption-dismissed = “{ $text }”挡住了操作，已点击{ $element }。
log-interruption-left = 未关闭干扰项“{ $text }”：{ $reason }
interruption-ambiguous = 有多个元素符合要点击的目标
interruption-too-many = 此用例已被打断 { $most } 次
interruption-shows-error = 其中显示了错误
interruption-is-meant = 此步骤或紧随其后的断言针对的正是它
failed-interruption = 关闭干扰项“{ $text }”时出错。{ $failure }
failed-interruption-moved = 点击后跳转到了其他页面或标签页：{ $url }。
