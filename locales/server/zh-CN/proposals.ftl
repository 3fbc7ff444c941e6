proposal-not-waiting =
    { $state ->
        [accepted] { $by } 已接受此提案。
        [rejected] { $by } 已拒绝此提案。
        [replaced] 提出者已用 { $other } 替换此提案。
       *[outdated] 此提案已过时，因为之后有人更改了用例的同一部分。请基于最新版本重新提出。
    }
proposal-group-gone = 此提案要移入的分组已被删除。请拒绝此提案。
proposal-remark-too-long = 最多 { $most } 个字符
proposal-weak-archived = 用例将被归档，任何运行都不再回放它。
proposal-weak-moved = 用例将离开所在分组，该分组的运行可能不再回放它。
proposal-weak-untagged = 用例将失去标签“{ $tag }”，按该标签的运行不再回放它。
revision-proposed = 接受了“{ $by }”的提案
audited-proposal_accepted = 接受了“{ $name }”的提案
audited-proposal_rejected = 拒绝了“{ $name }”的提案
proposal-flow-has-no-caller = 没有用例调用此流程，因此无法运行此提案。
proposal-archive-is-not-run = 此提案是归档用例，没有可运行的内容。
proposal-is-of-another-case = 既不是此提案的用例，也不是调用其流程的用例。请省略它
proposal-run-changes-no-case = 这次运行回放的是提案，不能用来更改用例。请接受或拒绝该提案。
report-with-proposal = 含提案中的更改
case-secret-place-proposed = （仅在提案中）
