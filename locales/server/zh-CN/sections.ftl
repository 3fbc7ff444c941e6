## Set-up and clean-up

section-setup = 准备
section-main = 主体步骤
section-cleanup = 清理
cleanup-pending = 待完成
cleanup-passed = 通过
cleanup-skipped = 无需清理
cleanup-failed = 失败
cleanup-not_run = 未执行
cleanup-mark-failed = 清理失败
cleanup-mark-not_run = 清理未执行
cleanup-data-may-remain = 此用例产生的数据可能仍留在应用中
cleanup-writes = 用例发出了以下写请求：
cleanup-no-writes = 没有观察到此用例发出写请求。
cleanup-write = 第 { $step } 步发送了 { $request }
cleanup-write-in-doubt = 第 { $step } 步可能发送了 { $request }
reason-cleanup-failed = 清理在第 { $step } 步失败：{ $failure }
reason-cleanup-stopped = 清理从第 { $step } 步起未能执行：{ $failure }
reason-cleanup-not-run = 清理未能执行，或执行器在清理完成前失联。
reason-plan-cleanup = 计划的清理失败，或未能执行。
reason-with-cleanup = { $reason }{ $cleanup }
run-cleaning-up = 运行已停止，执行器正在清理，最多需要两分钟。

## Soft checks

step-soft-mark = 软检查
