## Refusals

flow-unknown = 不是本项目中某个流程的名称或 ID
flow-missing = 第 { $step } 步调用的流程不在本项目中。
flow-is-deleted = 第 { $step } 步调用的流程“{ $flow }”已被删除。请恢复该流程，或删除这一步。
flow-cycle = 第 { $step } 步会使流程“{ $flow }”循环调用自身。
flow-too-deep = 第 { $step } 步会使流程嵌套超过 { $most } 层。
flow-too-many-steps = 展开所有流程后，步骤会超过 { $most } 个。
flow-too-large = 展开所有流程后，大小会超过 { $most } MB。
flow-unknown-input = 第 { $step } 步给出了输入“{ $name }”，但流程“{ $flow }”没有这个输入。{ $count ->
        [0] 它没有任何输入。
       *[other] 它的输入：{ $names }。
    }
flow-missing-input = 第 { $step } 步没有给出流程“{ $flow }”的输入“{ $name }”，而该输入没有默认值。
flow-unknown-output = 第 { $step } 步要取输出“{ $name }”，但流程“{ $flow }”没有提取它。{ $count ->
        [0] 它没有任何输出。
       *[other] 它的输出：{ $names }。
    }
flow-breaks-caller = 这会使调用该流程的“{ $caller }”无法运行。{ $problem }
flow-call-unfit = 在“{ $caller }”中：{ $problem }
flow-name-taken = 已有名为“{ $name }”的流程。请重命名其中一个。
flow-has-callers = 流程“{ $name }”正被“{ $caller }”{ $others ->
        [0] {""}
       *[other] 及另外 { $others } 处
    }调用。请先删除或展开这些调用。
flow-has-no-sections = 在流程中不能设置，流程的步骤跟随调用它的步骤所在的阶段
flow-has-no-rows = 流程不能有数据行。请把数据行加在调用它的用例上。
flow-default-is-credential = 会把凭据以明文存为“{ $name }”的默认值。请先设置密文，再写作 {"{{"}secret:NAME{"}}"}
flow-is-no-case = “{ $name }”是流程。请运行调用它的用例，或把该用例加入计划。

## Reports

reason-in-flow = 在流程“{ $flow }”中：{ $reason }
flow-folded-steps = 流程第 { $revision } 版，共 { $count } 步
flow-step-place = 流程“{ $flow }”第 { $revision } 版的第 { $step } 步

## Making a flow, and inlining one

flow-bad-range = 必须在起始步骤和第 { $most } 步之间
flow-range-spans-sections = 必须与起始步骤在同一阶段
flow-step-is-no-call = 该步骤没有调用流程。
flow-inlined-too-long = 展开该流程后，用例的步骤会超过 { $most } 个。
flow-cannot-inline = 无法展开这次调用，因为展开后 { $name } 的含义会改变。请将它改名，或保留调用。

## The console

nav-flows = 流程
flows-empty = 还没有流程
flows-empty-advice = 流程是多个用例共用的一段步骤，例如一条菜单路径。请打开一个用例，选择“提取为流程”。
flows-deleted = 已删除的流程
flows-none-deleted = 没有已删除的流程。
flows-more = 更多流程
flow-mark = 流程
flow-tab = 输入与调用方
flow-inputs = 输入
flow-inputs-hint = 每行一个：名称，或 名称 = 默认值。步骤中写作 {"{{"}名称{"}}"}。没有默认值的输入，调用时必须给出。
flow-outputs = 输出
flow-outputs-hint = 即流程的步骤所提取的变量。调用时指定要取哪些。
flow-callers = 调用方
flow-callers-hint = 对流程的修改会作用于所有调用方。
flow-no-callers = 还没有调用此流程的用例。请在用例中添加“运行流程”操作。
flow-starts = 在调用方当前所在的页面上运行。
flow-delete-question = 删除此流程？删除后可以恢复。
flow-deleted-note = 此流程已被删除。恢复后才能编辑或调用。
flow-choose = 请选择流程
flow-signature = 输入：{ $inputs }。输出：{ $outputs }。
flow-open = 打开流程
flow-inline = 展开为流程的步骤
flow-make = 提取为流程
flow-make-from-here = 从此步起提取为流程
flow-first-step = 起始步骤
flow-last-step = 结束步骤
flow-make-hint = 这些步骤会被一次调用取代。它们与其他步骤共用的值会成为流程的输入和输出。
flow-was-made = 已提取为流程。
flow-was-inlined = 已展开为流程的步骤。
