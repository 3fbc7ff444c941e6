## Set-up and clean-up

section-setup = 准备
section-main = 主体步骤
section-cleanup = 清理
cleanup-pending = 待完成
cleanup-passed = 通过
cleanup-skipped = 有步骤被跳过
cleanup-failed = 失败
cleanup-not_run = 未执行
cleanup-mark-failed = 清理失败
cleanup-mark-not_run = 清理未执行
cleanup-data-may-remain = 此用例产生的数据可能仍留在应用中
cleanup-case-passed = 用例本身已通过。
cleanup-writes = 用例发出了以下写请求：
cleanup-no-writes = 没有观察到此用例发出写请求。
cleanup-write = 第 { $step } 步发送了 { $request }
cleanup-write-in-doubt = 第 { $step } 步可能发送了 { $request }
reason-cleanup-failed = 清理在第 { $step } 步失败：{ $failure }
reason-cleanup-stopped = 清理从第 { $step } 步起未能执行：{ $failure }
reason-cleanup-not-run = 清理未能执行，或执行器在清理完成前失联。
reason-cleanup-skipped = 用例没有取得所需的值，清理跳过了依赖该值的步骤。
reason-plan-cleanup = 计划的清理失败，或未能执行。
reason-with-cleanup = { $reason }{ $cleanup }
run-cleaning-up = 运行已停止，执行器正在清理，最多需要两分钟。
step-section = 所属阶段
step-section-hint = 准备最先执行。清理最后执行，即使用例失败、超时或被取消。
plan-setup = 准备用例（可选）
plan-cleanup = 清理用例（可选）
must-hold-few-cases = 最多只能包含 { $most } 个用例
form-part-setup_case_ids = 准备用例
form-part-cleanup_case_ids = 清理用例
plan-sections = 准备与清理
plan-sections-hint = 准备用例最先执行，其中任何一个失败都会跳过计划中的其他用例。清理用例最后执行，即使运行失败、超时或被取消。

## Soft checks and optional steps

step-soft = 此检查失败后继续执行
step-soft-hint = 用例仍会失败，报告会列出每一项失败的检查。
step-optional = 元素不存在时跳过
step-optional-hint = 适用于偶尔才出现的横幅或对话框。
step-soft-mark = 软检查
