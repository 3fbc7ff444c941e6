report-download = Download
report-more = More about this run
report-share = Share a link
report-share-advice = Anyone with this link can read the report and its screenshots for 24 hours, without signing in. It does not name the members.
report-share-close = Close
report-withdraw-links = Withdraw this report's links
report-links-withdrawn = Every link shared so far has stopped working.
report-a-member = A member
report-runs-of-case = Runs of this case
report-runs-of-plan = Runs of this plan
report-open-plan = Open the plan
report-open-case = Open the case
report-read-only = Read-only
report-open-in-console = Open in the console
report-saved = Saved from CueCast at
report-progress = Progress
report-steps-passed = Steps passed
report-repairs = Repairs
report-environment = Environment
report-runner = Runner
report-queued = Waiting for a runner to take it. This page updates by itself.
report-runner-stopped = The runner did not see the run through.

report-case = Case
report-cases = { $count ->
    [one] 1 case
   *[other] { $count } cases
}
report-note = Note
report-not-run = Not run
report-login = Login preparation: { $name }
report-at-step = Step { $step }: { $what }
report-signed-in-already = Not needed: the browser was signed in already.
report-login-failed = Skipped, because login preparation failed.
report-earlier-case-failed = Skipped, because the plan stops on the first failure.
report-stopped-before = Skipped, because the run had been stopped.
report-case-unknown = The runner did not report on this case, so it may or may not have run.

report-steps = Steps
report-revision = revision { $revision }
report-step-of = Step { $step } of { $total }
report-previous-step = Previous step (←)
report-next-step = Next step (→)
report-healed = Healed
report-skipped = Skipped
report-error-count = { $count ->
    [one] 1 console error
   *[other] { $count } console errors
}
report-request-count = { $count ->
    [one] 1 failed request
   *[other] { $count } failed requests
}
report-step-under-way = The runner is at this step.
report-step-ahead = The run has not come to this step yet.
report-step-not-reached = The run did not come to this step.
report-step-unknown = The run ended with no word of this step, so it may or may not have acted.
report-step-disabled = This step is disabled, so runs skip it.
report-expected = Expected
report-actual = Actual
report-empty-text = (empty)
report-recorded = Recorded
report-replayed = This run
report-screenshot = { $which }: the page at this step
report-no-screenshot = No screenshot
screenshot-expired = The screenshot was deleted for its age.
report-screenshot-left-out = The screenshot is not in this file
report-candidates = Candidates considered
diagnostics-exceptions = Exceptions
diagnostics-changed-lines = Changed lines that ran since the last input
diagnostics-ran = { $lines } ran
diagnostics-threw = { $lines } threw
diagnostics-error-notices = Error notices
diagnostics-invalid-fields = Invalid fields
diagnostics-snapshot = The page as text
report-console-errors = Console errors
report-failed-requests = Failed requests
report-wait-log = Wait log
report-address = Page
report-see-rejected = See the rejected repairs

failure-not_found = The element was not found
failure-ambiguous = Several elements fit
failure-repair_rejected = Only a rejected repair would fit
failure-not_actionable = The element could not be used
failure-assertion = The page is not as expected
failure-navigation = The page did not load
failure-not_allowed = The step is not allowed here
failure-dialog = A dialog was not as recorded
failure-invalid_step = The step cannot be run as written
failure-outcome_unknown = It is unknown whether the step acted
failure-stopped = The run was stopped
failure-browser = The browser or the runner broke

repair-state-waiting = Waiting for review
repair-state-accepted = Accepted
repair-state-rejected = Rejected
repair-state-outdated = Outdated
repair-where = step { $step }, { $times ->
    [one] made once
   *[other] made { $times } times
}
repair-headline = The element had changed, and this step was healed
repair-old = Recorded
repair-new = Used
repair-accept = Accept
repair-reject = Reject
repair-reopen = Undo the rejection
repair-advice = Accept saves it in the case. Reject stops runs from making it.
repair-accepted-by = { $by } accepted it, as revision { $revision }.
repair-rejected-by = { $by } rejected it, so it is not made again.
repair-done-accepted = The repair is saved in a new revision of the case.
repair-done-rejected = The repair will not be made again.
repair-done-reopened = The rejection is undone.
repair-accepted-already = The repair was accepted as revision { $revision }. To undo that, restore the revision before it.
repair-rejected-already = { $by } has rejected this repair, so it was not accepted. To accept it, undo the rejection first.
repair-step-changed = The case has been edited, and no step has the old locator any more. Run the case again.
repair-loses-reference = The step finds its element by { $reference }, and the new locator has only this run's value. Edit the step, or record it again.
repair-undefined-reference = With the new locator the case would use { $reference }, which nothing defines by then. Run the case again.
