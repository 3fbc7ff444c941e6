proposal-not-waiting =
    { $state ->
        [accepted] { $by } has accepted this proposal already.
        [rejected] { $by } has rejected this proposal.
        [replaced] Its author has replaced this proposal with { $other }.
       *[outdated] This proposal is outdated, because someone has since changed the same part of the case. Propose the change again on the latest revision.
    }
proposal-group-gone = The group that this proposal moves the case to has been deleted. Reject the proposal.
proposal-remark-too-long = must be at most { $most } characters
proposal-weak-archived = The case is archived, so no run replays it.
proposal-weak-moved = The case leaves its group, so runs of that group may no longer replay it.
proposal-weak-untagged = The case loses the tag "{ $tag }", so runs of that tag no longer replay it.
revision-proposed = accepted a proposal by "{ $by }"
audited-proposal_accepted = Accepted a proposal by "{ $name }"
audited-proposal_rejected = Rejected a proposal by "{ $name }"
proposal-flow-has-no-caller = No case calls this flow, so the proposal cannot be run.
proposal-archive-is-not-run = This proposal archives its case, so there is nothing to run.
proposal-is-of-another-case = is neither the case of this proposal nor one that calls its flow. Leave it out
proposal-run-changes-no-case = This run replayed a proposal, so it cannot change the case. Accept or reject the proposal instead.
report-with-proposal = with a proposed change
case-secret-place-proposed = (only in a proposal)
