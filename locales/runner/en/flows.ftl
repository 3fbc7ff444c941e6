flow-call-failed = The flow "{ $flow }" failed at step { $step } ({ $sentence }): { $failure } The call was not recorded, and what its earlier steps did in the app is not undone.
flow-made-value = It depends on "{ $value }", which a flow made up and which is another in each run, so it would stay with this recording's record. Give the flow that value as an input, or capture the whole text as an output.
flow-call-withdrawn = The recording no longer waits for this call, so the flow was not run.
flow-call-under-way = Another recording is open in this browser.

## The side panel

flow-panel-call = Call a flow
flow-panel-flow = Flow
flow-panel-none = This project has no flows yet. In the console, open a case and make a flow of some of its steps.
flow-panel-output = Keep the output { $name } as
flow-panel-run = Run and add
flow-panel-add = Add without running
flow-panel-run-hint = It runs from this page's URL in a new window. The recording then goes on in that page.
flow-panel-awaits = The call was added, and the recording is paused. Do what the flow does yourself, then resume.
flow-panel-type = For { $name }, type: { $value }
flow-panel-made-value = Delete step { $step } before you save. { $reason }
flow-panel-gone = That flow is no longer in this project.
flow-panel-cannot-run = A flow cannot run from this page, or in an incognito recording. Add it without running.
