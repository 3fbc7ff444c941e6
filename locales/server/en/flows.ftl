## Refusals

flow-unknown = is not the name or id of a flow in this project
flow-missing = Step { $step } calls a flow that this project does not have.
flow-is-deleted = Step { $step } calls the flow "{ $flow }", which was deleted. Restore the flow, or remove the call.
flow-cycle = Step { $step } would make the flow "{ $flow }" call itself, in a cycle.
flow-too-deep = Step { $step } would nest flows more than { $most } deep.
flow-too-many-steps = With its flows' steps counted for each call, it would have more than { $most } steps.
flow-too-large = With its flows counted for each call, it would be larger than { $most } MB.
flow-unknown-input = Step { $step } gives the input "{ $name }", which the flow "{ $flow }" does not have. { $count ->
        [0] It has no inputs.
       *[other] Its inputs: { $names }.
    }
flow-missing-input = Step { $step } gives no value for the input "{ $name }" of the flow "{ $flow }", which has no default.
flow-unknown-output = Step { $step } asks for the output "{ $name }", which the flow "{ $flow }" does not capture. { $count ->
        [0] It has no outputs.
       *[other] Its outputs: { $names }.
    }
flow-breaks-caller = This would break "{ $caller }", which calls the flow. { $problem }
flow-call-unfit = In "{ $caller }": { $problem }
flow-name-taken = Another flow is named "{ $name }". Rename one of them.
flow-has-callers = The flow "{ $name }" is called by "{ $caller }"{ $others ->
        [0] {""}
       *[other] {" "}and { $others } more
    }. Remove or inline those calls first.
flow-has-no-sections = must be left out in a flow, whose steps take the section of their call
flow-has-no-rows = A flow has no rows. Give the rows to a case that calls it.
flow-default-is-credential = would store a credential as the default of "{ $name }". Set a secret, and write {"{{"}secret:NAME{"}}"}
flow-is-no-case = "{ $name }" is a flow. Run or plan a case that calls it.

## Reports

reason-in-flow = In the flow "{ $flow }": { $reason }
flow-folded-steps = { $count ->
        [one] 1 step
       *[other] { $count } steps
    }, revision { $revision } of the flow
flow-step-place = Step { $step } of the flow "{ $flow }", revision { $revision }

## Making a flow, and inlining one

flow-bad-range = must be from the first step to { $most }
flow-range-spans-sections = must be in the same section as the first step
flow-step-is-no-call = That step does not call a flow.
flow-inlined-too-long = With the flow's steps, the case would have more than { $most }.
flow-cannot-inline = The call cannot be inlined, since { $name } would then mean something else. Rename it, or keep the call.
