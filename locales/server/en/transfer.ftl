## The page

transfer-title = Import and export
transfer-import = Import
transfer-import-hint = A Chrome DevTools Recorder file, a Selenium IDE project, or a CueCast export. Nothing in the project is deleted.
transfer-file = File
transfer-file-hint = A .json or .side file of up to { $most } MB. Passwords in it become secrets, and its scripts are never run.
transfer-conflict = If the project has a different version of something
transfer-conflict-keep = Keep the project's
transfer-conflict-keep-hint = The result lists what differs.
transfer-conflict-replace = Replace it with the file's
transfer-conflict-replace-hint = A case keeps its earlier revisions and its reports.
transfer-conflict-copy = Keep both
transfer-conflict-copy-hint = The file's case or plan is added with “(imported)” after its name.
transfer-preview = Preview only
transfer-refused = Nothing was imported. The file { $problem }.
transfer-refused-at = Nothing was imported. In the file, { $place } { $problem }.
transfer-upload-broken = did not arrive whole. Send it again
transfer-imported = Result of the import
transfer-previewed = Preview: nothing has been changed
transfer-blocked =
    { $count ->
        [one] One item needs attention before it can run.
       *[other] { $count } items need attention before they can run.
    }
transfer-differing = What differs was left as it is in the project. To take the file's, import it again and choose to replace or to keep both.
transfer-origins = The file uses origins that this project does not allow. Its cases cannot go there until you allow them.
transfer-origins-ask-admin = The file uses origins that this project does not allow. Its cases cannot go there until an admin allows them in the project's settings.
transfer-needs-attention = Needs attention
transfer-position = (no. { $position } in the file)
transfer-remarks =
    { $count ->
        [one] One note on the conversion
       *[other] { $count } notes on the conversion
    }
transfer-kind-settings = Settings
transfer-kind-environment = Environment
transfer-kind-case = Case
transfer-kind-flow = Flow
transfer-kind-plan = Plan
transfer-fate-created = Created
transfer-fate-replaced = Replaced
transfer-fate-copied = Added as a copy
transfer-fate-unchanged = Unchanged
transfer-fate-differs = Differs, kept
transfer-fate-skipped = Empty, skipped
transfer-export = Export
transfer-export-hint = The whole project as one JSON file that suits git.
transfer-export-about = It holds the groups, cases, plans, environments and settings. Secrets are in it by name only, and screenshots, revisions and reports are not.
transfer-download = Download
secrets-awaited = An export holds no secret's value. Add a secret under each of these names: { $names }

## Refusals. Each follows the file, or a place in it.

import-empty = is empty
import-too-large = is larger than { $most } MB
import-truncated = ends at line { $line }, column { $column }, before its JSON does. It may have been cut short
import-not-json = is not JSON at line { $line }, column { $column }
import-bad-encoding = is not UTF-8 or UTF-16 at line { $line }, column { $column }. Save it as UTF-8
import-too-deep = is nested more than { $most } levels deep at line { $line }, column { $column }
import-foreign = is JSON, but at its top there is neither a Recorder file's "title" and "steps", nor a Selenium IDE project's "tests" and "suites", nor a CueCast export's "format"
import-too-many-steps = has more than { $most } steps in all. Split it
import-grows-too-large = comes to more than { $most } MB once the tests that it runs are written out. Split it
import-too-dense = holds so many small values, or repeats them so often, that it would take more memory than a file of its size may. Split it
import-step-too-large = must be at most { $most } MB, and hold at most { $values } values
import-bad-value = holds half of a character, or a number that is out of range
import-step-count = must come to between 1 and { $most } steps
import-names-nothing = names something that is not in the file
import-repeated = repeats an earlier one
import-bad-target = must be "main" or a URL
import-no-address = must open an http or https URL
import-nothing-to-do = must hold a step that does something

## Remarks

import-unsupported = `{ $command }` has no equivalent. The case cannot run until this step is replaced or deleted.
import-unknown-name = Nothing defines { $name }. Add it to an environment and run the case there, or change the step.
import-secret-awaited = The secret “{ $name }”, for { $origins }, has no value yet. Set it before running.
import-made-secret = The value that it types is now a secret.
import-made-incognito = It is an incognito case, since its suite gives each test a fresh browser.
import-left-out-answer = `{ $command }` is not needed: the step that raises the dialog has its answer.
import-left-out-blank = `{ $command }` of a page that is not on the web is not needed: each case starts in a new tab.
import-left-out-constant = `{ $command }` is not a step: its value is written into the steps that use it.
import-left-out-end = `{ $command }` is not needed: a case's tabs close when it ends.
import-left-out-idle = `{ $command }` was left out, since it neither acts on the page nor checks it.
import-left-out-option = `{ $command }` on the option is not needed: the step before chooses it.
import-left-out-pause = `{ $command }` is not a step: the next one may wait that much longer for its element.
import-left-out-scrolling = `{ $command }` of a frame was left out: each step scrolls its element into view.
import-left-out-size = `{ $command }` was left out: the window's size is in the project's settings.
import-left-out-typing = `{ $command }` of a key that only changes what is typed is not needed: the fill has the outcome.
import-typing-joined = This typing is part of the next step, which fills the same field.
import-replaces-text = The step replaces the field's text, where `sendKeys` adds to it.
import-navigation-unchecked = The navigation that it asserts is not checked: only that of a click, a key or a change in the first tab's own page is.
import-no-start = It opens no page before its first step, so it starts at the file's URL and not where another test ended.
import-script-scrolls = `runScript` only scrolls the page, so it is now a scroll step.
import-only-down = The step scrolls down or up only, not sideways.
import-no-offset = The step clicks the element, not a given point in it.
import-only-enabled = The step checks whether the field is enabled, not whether it is read-only.
import-stricter-text = The step fails if the text is any part of the element's, not only if it is all of it.
import-older-window = The steps from here wait for the newer window to close. If it does not close itself, add a step that presses Control+w.
