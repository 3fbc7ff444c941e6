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
