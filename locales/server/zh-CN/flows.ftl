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
