## Why a recorded element was not found. Each completes "Waited 10 s for X, but ...".

missing-unhealed = { $doubts }, and { $why }
missing-layer = no { $container } is open
missing-container = there is no { $container }
missing-hidden = it is hidden
missing-displaced = the closest match is another: { $mismatch }
missing-element = it is not there
unhealed-off = healing is off
unhealed-unprovable = no recorded request can prove that it does the same

## Why a candidate is not the recorded element

mismatch-unhealed = { $doubts }, but { $why }
mismatch-no-winner = it is no clear winner
mismatch-other-place = it is in { $actual }, not { $wanted }
mismatch-inside = it is in { $actual }
mismatch-outside = it is not in { $wanted }
mismatch-out-of-place = it is not in its place
mismatch-other-section = it is under "{ $actual }", not "{ $wanted }"
mismatch-no-section = it is not under "{ $wanted }"
mismatch-other-neighbour = it is beside "{ $actual }", not "{ $wanted }"
mismatch-other-question = it answers another question
mismatch-other-part = it is in another part of the page, and only its words are the same
mismatch-twin = it is a twin that was already there
mismatch-untold-twin = it cannot be told from a twin that was there
mismatch-negated = "{ $name }" is the opposite
mismatch-other-action = "{ $name }" is another action
mismatch-qualified = "{ $name }" is wider, narrower or the opposite
mismatch-other-number = "{ $name }" has another number
mismatch-other-symbol = "{ $name }" has another sign or symbol
mismatch-reordered = "{ $name }" says it the other way round
mismatch-already-there = "{ $name }" was already there as something else
mismatch-dangerous = "{ $name }" is marked as dangerous
mismatch-other-icon = it has another icon
mismatch-other-role = it is no { $noun }
mismatch-unproven = nothing shows that "{ $new }" means "{ $old }"
mismatch-nameless = it has no name
mismatch-unlike = nothing shows that it is the same
the-container = the { $container }
a-container = a { $container }

## How an element has changed. Together they are a repair's reason.

change-renamed = "{ $old }" is now "{ $new }"
change-count = only a count changed: { $renaming }
change-hint = only a hint changed: { $renaming }
change-date = only a date changed: { $renaming }
change-language = the page changed language: { $renaming }
change-same-answer = { $renaming }, and it gives its dialog the same answer
change-same-url = { $renaming }, and it has the same URL
change-same-test-id = { $renaming }, and it has the same test id
change-same-id = { $renaming }, and it has the same name or id
change-new-record = "{ $old }" is now "{ $new }", which the page says was just created
change-part = it moved to another part of the page
change-heading = its heading "{ $old }" is now "{ $new }"
change-column = its column "{ $old }" is now "{ $new }"
change-dialog = its dialog is now called "{ $name }"
change-menu = it moved into or out of a menu
change-within-menu = it moved within its menu
change-cells = the cells of its row moved
change-neighbour = it is no longer beside "{ $label }"
change-looks = it no longer looks like a { $noun }
change-kind = it is now a { $noun }
change-role = the { $old } is now a { $new }
change-icon = its icon changed
change-name-lost = it lost its name

## Why an element does not match a query. None quotes the page or the query, as either may hold a secret.

near-miss-outside = it is not inside the `within` target
near-miss-lacks-text = it does not contain the text of `has_text`
near-miss-choice = it is a choice: use `select`
near-miss-partly-hidden = a part of its text is hidden
near-miss-name = its name is different
near-miss-no-role = it has no role
near-miss-role = its role is { $role }
near-miss-no-label = it has no label
near-miss-label = its label is different
near-miss-no-placeholder = it has no placeholder
near-miss-placeholder = its placeholder is different
near-miss-test-id = its test id is different
near-miss-text = its whole text is different

cursor-stale = the page has changed since this cursor was given: ask again without a cursor
cursor-invalid = this is not a snapshot's cursor: pass the last `next_cursor`, or none to start
