## Set-up and clean-up

stopped-cleanup-limit = 清理达到了 { $seconds } 秒的时限。
skipped-after-setup = 计划的准备阶段失败了。
skipped-without-setup-value = 此用例需要 { $name }，但计划的准备阶段没有提取到该值。
cleanup-value-missing = 此步骤需要 { $name }，但提供该值的步骤没有执行到。
cleanup-value-unsaved = 此步骤按第 { $step } 步要保存的值指明记录。该步骤没有通过，带有这个值的记录可能不是本次运行创建的。
cleanup-after-failed-step = 清理中的第 { $step } 步失败了，当前页面可能不是此步骤所需的页面。
cleanup-after-skipped-step = 此步骤承接第 { $step } 步，而该步骤已跳过。
cleanup-page-not-reached = 用例没有到达录制此步骤时的页面，或到达的可能是其他记录的页面。为避免改动错误的记录，没有执行此步骤。请让清理以打开页面开始，或改用请求。
cleanup-unnamed-record = 此步骤会改动一条记录，但步骤和页面网址都没有指明是哪一条。重新打开页面后显示的可能是其他记录，因此没有执行。请让清理先选中该记录，或改用请求。
cleanup-goes-by-order = 此步骤按位置查找元素。用例失败后，该位置上可能是其他记录，因此没有执行。请改为按所在行的文字查找。
cleanup-led-elsewhere = 清理打开了 { $url }，但应用跳转到了 { $found }。没有执行此步骤。

## Soft checks

failed-soft-checks-too = { $failure }另有 { $count } 项软检查失败：第 { $steps } 步。
