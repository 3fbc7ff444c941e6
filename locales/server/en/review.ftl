nav-review = Review
review-waiting-count = { $count } waiting
review-states = State
review-none = Nothing to review
review-none-decided = Nothing here
review-none-advice = When an agent proposes a change to a case, or a run repairs a step, it waits here for you to accept or reject it.
review-proposal = Proposal
review-archiving = Archive
review-repair = Repair
review-and-others = { $name }, and { $count ->
    [one] another case
   *[other] { $count } other cases
}
review-same-change = The same change in { $count } places
review-by = Proposed by "{ $name }"
review-by-a-run = Made by a run
review-on-revision = on revision { $number }
review-own-steps = its steps
review-no-reason = No reason was given.
review-weakened = Weakened
review-weakens = With this change, the tests catch less
review-weakened-step = Step { $number }: { $sentence }
review-archived-steps = { $count ->
    [one] The step that would no longer run
   *[other] The { $count } steps that would no longer run
}
review-run-passed = Passed with it
review-run-unpassed = Its last run has not passed
review-run-none = No run has passed with it
review-run-latest = Latest run: { $status }
review-run-title = Run the case as proposed
review-accept-all = Accept all { $count }
review-reject-all = Reject all { $count }
review-advice = Your team's runs do not use it until you accept.
review-weakening-question = With this change, the tests catch less than they do now. Accept it?
review-reject-question = Reject the proposal for "{ $name }"? This cannot be undone.
review-reject-title = Reject the change
review-comment = Comment (optional)
review-comment-hint = The agent that proposed it can read this. A rejection cannot be undone.
review-done-accepted = Accepted. Runs use the change from now on.
review-done-rejected = Rejected. Nothing has changed.
review-partly-done = Done: { $done }. Not done: { $left }. { $problem }
review-accepted-by = { $by } accepted it.
review-rejected-by = { $by } rejected it.
review-outdated = Someone has since changed the same part of the case, so this can no longer be accepted. Ask the agent to propose it again.
review-replaced = Its author has replaced it.
review-open-newer = Open the newer proposal
review-open = Open the proposal
review-case-has-proposal = "{ $name }" has proposed a change.
review-as-proposed = As proposed
review-run-of-proposal = This run tries a proposed change. It does not count towards the case's results.
