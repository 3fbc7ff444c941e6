failure-regression = The app did worse than at recording
report-step-after-failure = This step ran before step { $step } was found to have failed.

outcome-title = Requests
outcome-opening = Opening the start URL
outcome-no-requests = No requests
outcome-not-learnt = Nothing was recorded to compare with. It is learned from the first passing run.
outcome-background = { $count ->
    [one] 1 background request, which never fails a step
   *[other] { $count } background requests, which never fail a step
}
outcome-poll = Poll
outcome-beacon = Beacon
outcome-asset = Asset
outcome-sent = Sent
outcome-not-sent = Not sent
outcome-network-error = Network error
outcome-error-code = code { $code }
outcome-error-in-reply = error in the reply
outcome-aborted = Aborted
outcome-unanswered = No reply
outcome-invalid-field = Invalid field
outcome-error-notice = Error notice
outcome-notice = Notice
outcome-page-blank = Blank page
outcome-page-error = Error page
outcome-page-sign-in = Sign-in page
outcome-download = Download
outcome-seen = Seen
outcome-not-seen = Not seen

outcome-accept = This is expected
outcome-accept-advice = Saves what happened here as what the case expects.
outcome-accept-question = Expect this from now on? It is saved as a new revision of the case, and later runs are compared with it.
outcome-accepted-as = Accepted as expected, in revision { $revision }.
outcome-done-accepted = The new behaviour is saved in a new revision of the case.
outcome-refresh = Refresh from this run
outcome-refresh-question = Refresh what the steps wait for and expect from this run? It is saved as a new revision of the case.
outcome-refreshed-as = Refreshed from this run, in revision { $revision }
outcome-done-refreshed = The steps now wait for and expect what this run saw.
outcome-accepted-already = What this run saw is saved already, as revision { $revision }. To undo that, restore the revision before it.
outcome-case-not-in-run = That is not one of this run's cases.
outcome-no-regression = The case did not fail as a regression in this run, so there is nothing to accept.
outcome-not-passed = The case did not pass in this run. Refresh it from a run that it passed.
outcome-nothing-seen = This run did not report how the steps turned out. Run the case again.
outcome-step-changed = Step { $step } of this run has been changed or deleted since. Run the case again.
outcome-opening-changed = The start URL, or what it is expected to do, has changed since this run. Run the case again.

warning-count = { $count ->
    [one] 1 warning
   *[other] { $count } warnings
}
warning-advice = New since the recording, and no reason to fail
warning-more = And { $count } more, each at its step.
warning-kind-failed_request = Failed request
warning-kind-missing_request = Missing request
warning-kind-notice = Notice
warning-kind-exception = Exception
warning-kind-interruption = Interruption
warning-kind-opted_out = Outcome ignored

revision-learnt = learned from a passing run
revision-expected = accepted how step { $step } turned out
revision-expected-opening = accepted how opening the start URL turned out
revision-refreshed = refreshed from a passing run
revision-effects-changed = what it waits for or expects differs

step-ignore-outcome = Ignore how this step turns out
step-ignore-outcome-hint = A failed request or an error on the page then gives a warning, and does not fail the step.
step-outcome-ignored = Outcome ignored

project-ignored-addresses = URLs to ignore
project-ignored-addresses-hint = One per line. A request whose URL holds one never fails a step or gives a warning. * stands for any text.
project-ignored-messages = Messages to ignore
project-ignored-messages-hint = One per line. The same for a notice, a field's message, a reply's error message or an exception, in any letter case.
must-be-few-patterns = must have at most { $most } patterns
must-be-short-pattern = each pattern must be one line of at most { $most } characters
must-not-match-everything = a pattern must not be empty or only *, which would match everything

weak-check-removed = A check is removed or disabled.
weak-step-removed = A step is removed or disabled, and with it what it verified.
weak-check-changed = A check expects something else.
weak-check-target = A check looks at another element.
weak-replaced = A step is replaced by another kind of step.
weak-moved = A step is moved.
weak-prepared = A step is added that could bring about what this check expects.
weak-flow-ending = A step is added that could bring about what the flow's callers expect.
weak-redefined = “{ $name }” gets its value from somewhere else.
weak-optional = A step becomes optional.
weak-soft = The case goes on after this check fails.
weak-outcome-ignored = How the step turns out is ignored.
weak-outcome = The step's recorded outcome is lost or replaced.
weak-dialog = The step expects or answers a dialog differently.
weak-healing = The step may now be repaired.
weak-wait = A check may wait longer.
weak-request = A request, or what it expects, is changed.
weak-call = A call has another flow, other inputs or other outputs.
weak-capture = A variable is captured differently.
weak-page = The step opens another page.
weak-detour = A step is added that takes the later steps to another page.
weak-record = The step may act on another record.
weak-optional-target = An optional step gets another element, so it may always be skipped.
weak-environment = The case runs in another environment or browser session.
weak-start-url = The case starts on another page.
weak-opening = The start page's recorded outcome is lost or replaced.
weak-rows = A row is removed, or its expected values or its record are changed.
weak-inputs = An input of the flow is removed, or has another default.
