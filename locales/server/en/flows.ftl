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

## The console

nav-flows = Flows
flows-empty = No flows yet
flows-empty-advice = A flow is a run of steps that many cases share, such as a menu path. Open a case and choose "Make a flow".
flows-deleted = Deleted flows
flows-none-deleted = No flow has been deleted.
flows-more = More flows
flow-mark = Flow
flow-tab = Inputs and callers
flow-inputs = Inputs
flow-inputs-hint = One on each line: name, or name = default. Steps use an input as {"{{"}name{"}}"}. A call must give each input that has no default.
flow-outputs = Outputs
flow-outputs-hint = The variables that its steps capture. A call says which of them it takes.
flow-callers = Callers
flow-callers-hint = An edit of the flow reaches all of them.
flow-no-callers = Nothing calls this flow yet. In a case, add the action "Run a flow".
flow-starts = Runs on whichever page its caller is on.
flow-delete-question = Delete this flow? It can be restored.
flow-deleted-note = This flow was deleted. Restore it to edit or call it.
flow-choose = Choose a flow
flow-signature = Inputs: { $inputs }. Outputs: { $outputs }.
flow-open = Open the flow
flow-inline = Replace with the flow's steps
flow-make = Make a flow
flow-make-from-here = Make a flow from here
flow-first-step = First step
flow-last-step = Last step
flow-make-hint = A call takes their place. The values that they share with other steps become its inputs and outputs.
flow-was-made = The flow was made.
flow-was-inlined = The call was replaced with the flow's steps.
