## Set-up and clean-up

section-setup = Set-up
section-main = Main steps
section-cleanup = Clean-up
cleanup-pending = Pending
cleanup-passed = Passed
cleanup-skipped = Steps skipped
cleanup-failed = Failed
cleanup-not_run = Not run
cleanup-mark-failed = Clean-up failed
cleanup-mark-not_run = Clean-up not run
cleanup-data-may-remain = What this case made may still be in the app
cleanup-case-passed = The case itself passed.
cleanup-writes = The case made these writes:
cleanup-no-writes = The case was not seen to make any write.
cleanup-write = Step { $step } sent { $request }
cleanup-write-in-doubt = Step { $step } may have sent { $request }
reason-cleanup-failed = Clean-up failed at step { $step }: { $failure }
reason-cleanup-stopped = Clean-up could not run from step { $step } on: { $failure }
reason-cleanup-not-run = Clean-up could not run, or its runner was lost before it finished.
reason-cleanup-skipped = Clean-up skipped steps that need a value which the case never got.
reason-plan-cleanup = The plan's clean-up failed, or could not run.
reason-with-cleanup = { $reason } { $cleanup }
run-cleaning-up = The run has been stopped, and its runner is running clean-up, for two minutes at most.
step-section = Section
step-section-hint = Set-up runs first. Clean-up runs last, even after a failure, a time-out or a cancel.
plan-setup = Set-up cases (optional)
plan-cleanup = Clean-up cases (optional)
must-hold-few-cases = must hold at most { $most } cases
form-part-setup_case_ids = Set-up cases
form-part-cleanup_case_ids = Clean-up cases
plan-sections = Set-up and clean-up
plan-sections-hint = Set-up cases run first, and if one fails, the plan's own cases are skipped. Clean-up cases run last, even after a failure, a time-out or a cancel.

## Soft checks and optional steps

step-soft = Go on if this check fails
step-soft-hint = The case still fails, and its report lists every check that did.
step-optional = Skip if its element is not there
step-optional-hint = For a banner or a dialog that shows only sometimes.
step-soft-mark = Soft
