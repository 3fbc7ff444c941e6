## A step's log

log-waiting = Waiting: { $finding }
log-waiting-for = Waiting for { $awaited }
log-healed = Healed to { $element }: { $reason }
log-scrolling-list = Scrolling through its list to look for it
log-turning-calendar = Turning the calendar to the recorded month
log-dialog = A dialog said "{ $message }"
log-captured = Captured "{ $value }"
log-dragged = Dragged { $source } onto { $destination }
log-chose = Chose the option in { $element }
log-attached = Attached { $files }
log-opened = Opened { $url }
log-closed-tab = Closed the tab
log-scrolled = Scrolled to { $top } px
log-clicked = Clicked { $element }
log-hovered = Moved the pointer onto { $element }
log-in-state = It is in that state already
log-filled = Filled { $element }
log-pressed = Pressed { $key }

## What a step waits for

awaited-option = the option "{ $option }" in { $target }
awaited-text = text in { $target }
awaited-match = text that matches /{ $pattern }/ in { $target }
awaited-chooser = the click on { $target } to open a file chooser
awaited-checked = { $target } to become checked
awaited-unchecked = { $target } to become unchecked
awaited-value = { $target } to hold "{ $value }"
awaited-recorded-page = the page on which this step was recorded ({ $url })
awaited-next-page = the next page
awaited-navigation = the navigation that the imported step asserts
awaited-url-change = the URL to change
awaited-new-tab = a new tab
awaited-tab-closing = the tab to close
awaited-dialog = a dialog
awaited-alert = an alert
awaited-animation = an animation to end
awaited-quiet = the page to fall quiet
awaited-reply = { $request }
awaited-request = { $request } to begin
awaited-retry = the app to try { $request } again
awaited-body = a reply's body
awaited-app = the page to show the app
awaited-error-gone = an error to go away
awaited-download = a download
awaited-refusal = the app to refuse
awaited-notice = a notice

## What it finds instead. Each completes "Waited 10 s for X, but ...".

failed-waiting = Waited { $seconds } s for { $awaited }, but { $finding }.
failed-midway = The step could not go on: { $finding }.

found-replaced = the page kept replacing it
found-not-ready = the page was not ready to be read
found-next-page-loading = the next page was still loading
found-page-loading = its page was still loading
found-no-arrival = it did not arrive
found-none-opened = none opened
found-none-began = none began
found-wrong-page = the step before did not lead to the page on which this one was recorded
found-leading-step-disabled = step { $step }, which led there, is disabled, and the tab is at { $url }
found-leading-step-gone = the step that opened that page was moved or deleted, and the tab is at { $url }
found-tab-unopened = its tab has not opened
found-newer-tab = a newer tab than its own is still open (a step that presses Control+w closes that)
found-frame-unloaded = its frame has not loaded
found-frame-unusable = its frame has not loaded a page on an allowed origin
found-frame-unread = a frame in it has not loaded, or its origin is not allowed
found-frame-unsearched = { $finding } (a frame that has not loaded, or whose origin is not allowed, was not searched)
found-no-frame = no tab or frame is at { $url }
found-frames = { $count } frames are at { $url }
found-nothing = nothing visible matches
found-no-container = nothing visible matches { $container }
found-matches = { $count } elements match
found-tie = several elements fit it equally
found-inexact = there is no exact match, only { $element }
found-rejected-repair = there is only { $element }, and that repair was rejected
found-weak-selectors = only selectors that go by place or looks match, so it may be another element
found-split-selectors = its selectors point at different elements
found-out-of-view = it cannot be scrolled into view
found-covered = it is covered by { $cover }
found-moving = it kept moving
found-read-only = it is read-only
found-unfocusable = it does not take the focus
found-input-strayed = the page changed as the input was sent, so it met { $element } and was cancelled
found-short-scroll = it scrolls only as far as { $top } px
found-unchanged = the click did not change it
found-option-disabled = that option is disabled
found-no-option = it has no such option
found-no-option-value = it has no option with the step's value
found-options = it has { $count } such options
found-state = it is { $state }
found-text = it reads "{ $actual }"
found-value = it holds "{ $actual }"
found-other-value = it holds something else
found-url = it is at "{ $actual }"
found-title = its title is "{ $actual }"
found-count = { $count ->
    [1] 1 is visible
   *[other] { $count } are visible
}

field-is-enabled = enabled
field-is-disabled = disabled
field-is-checked = checked
field-is-unchecked = unchecked
another-element = another element
candidate-option = the option "{ $label }"
candidate-by-selector = { $element }, by `{ $selector }`
candidate-rejected = this repair was rejected

## Why a step fails without waiting

failed-unfit = The step needs { $wanted }, but found { $element }.
wanted-field = a field
wanted-text-field = a field that takes text
wanted-multiline-field = a field that takes several lines
wanted-select = a native select
wanted-checkable = something that can be checked
wanted-toggle = a checkbox, a switch or a radio button

failed-unsupported = The imported step has no equivalent. Replace or delete it.
failed-no-target = This check needs a target.
failed-bad-pattern = The pattern is not valid: { $error }.
failed-bad-selector = `{ $selector }` is not a valid { $kind } selector.
failed-bad-key = "{ $name }" is not a key. Write one as in Enter, Escape, ArrowDown, a or Control+Shift+U.
failed-bad-ref = "{ $reference }" is not a ref. Refs look like f1e12, and come from a snapshot.
failed-stale-ref = The element { $reference } is gone or hidden. Take a ref from the newest snapshot.
failed-empty-name = The value that tells { $target } from others is empty, so it could be any of them.
failed-undefined = { $reference } is not defined. Write {"{{{{"} for literal braces.
failed-bad-picker-value = The value does not fit { $element }. Write a date as 2027-03-04, a time as 09:30, a colour as #336699, and a range's value as one of its steps.
failed-uncheck-radio = A radio button cannot be unchecked. Check another in its group.
failed-too-many-files = The step has several files, but the field takes only one.
failed-blind-paste = No earlier step copied any text, so this would paste whatever is on the runner's clipboard. It was not sent. Fill the text in instead.
failed-credential-keys = Presses would store the credential in plain text, key by key. Use a fill with keys: true.
failed-capture-secret = The text holds a secret, which cannot be captured.
failed-secret-origin = The step's secret was saved for { $origins }, so it is not sent to { $origin }. An admin can add that origin to the secret.
failed-scheme = A job can open only http and https pages, not { $scheme }: ones.
failed-own-server = { $origin } is this runner's own CueCast server, which a job may not act on or read.
failed-origin = { $origin } is not one of the project's allowed origins. An admin can add it.
failed-opening = { $url } did not load: { $cause }.
failed-loading = The page { $url } did not load.
failed-text-refused = The text was refused by { $element }.
failed-text-dropped = The text reached { $element }, which did not keep it. If it listens to keys, fill it with keys: true.
failed-focus-left = The focus left { $element } before all of the text was typed, so the rest was not sent.
failed-drop = The drag reached { $element }, which did not accept the drop as it did at recording.
failed-input-strayed = The input began on its target, but the rest would have gone to { $element }, and was cancelled.
failed-input-unreported = The browser took the input, but the page did not report it. One of Chrome's own dialogs may be in the way.
failed-half-click = The press reached its target, but the page changed before the release, so whether the page took it as a click is unknown. It was not sent again.
failed-page-left = The page went away as the field was being set.
failed-after-input = The step was interrupted after its input.
failed-input-in-doubt = { $failure } Whether the page received the step's input is unknown, and it was not sent again.
failed-new-alert = The page showed an alert that it did not at recording: "{ $message }".
failed-unanswered = The page asked "{ $question }", which the step has no answer for, so it was dismissed.
failed-dialog-wording = A dialog said "{ $actual }", not "{ $expected }", so it was dismissed.
dialog-withheld = (from an origin that is not allowed)

## For an agent that records

agent-action-unrecorded = { $failure } The action was not recorded, but what the page did before it asked has happened. If that was nothing, repeat the action with dialog: {"{"}accept, text{"}"}.
agent-action-recorded = { $failure } The action itself was carried out and recorded, so do not repeat it.
agent-list-opened = { $failure } The click that opened the list was recorded, so click an option to go on.
agent-no-identity = Step { $step } will stop at replay: { $target } is one of several alike, and nothing on the page says which record it is for. Record it again on a row that shows something of its own, or name it by a test_id or css that stays with its record.
