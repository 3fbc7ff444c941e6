## Steps

sentence-navigate = Go to { $url }
sentence-click = Click { $target }
sentence-double-click = Double-click { $target }
sentence-right-click = Right-click { $target }
sentence-hover = Hover over { $target }
sentence-check = Check { $target }
sentence-uncheck = Uncheck { $target }
sentence-fill = Fill { $target } with "{ $value }"
sentence-select = Select "{ $option }" in { $target }
sentence-press = Press { $key }
sentence-press-in = Press { $key } in { $target }
sentence-scroll = Scroll { $target } to { $top } px
sentence-drag = Drag { $target } onto { $to }
sentence-upload = Upload { $files } through { $target }
sentence-assert = Expect { $expectation }
sentence-capture = Capture the text of { $target } as { $variable }
sentence-request = Send { $method } { $url }
sentence-call = Run the flow "{ $flow }"
sentence-unsupported = The imported `{ $command }`, which has no equivalent

## Each completes "Expect ..." and "Waited 10 s for ...".

expect-text-contains = { $target } to contain "{ $text }"
expect-text-equals = { $target } to read "{ $text }"
expect-text-lacks = { $target } not to contain "{ $text }"
expect-text-matches = { $target } to match /{ $pattern }/
expect-value = { $target } to have the value "{ $value }"
expect-visible = { $target } to be visible
expect-hidden = { $target } to be hidden
expect-checked = { $target } to be checked
expect-unchecked = { $target } not to be checked
expect-enabled = { $target } to be enabled
expect-disabled = { $target } not to be enabled
expect-count = { $target } to appear { $count ->
    [1] once
   *[other] { $count } times
}
expect-url = { $target } to be at { $url }
expect-title = { $target } to have the title "{ $title }"
expect-sent = the page to have sent a request to { $url }
expect-sent-method = the page to have sent { $method } { $url }

## Elements. English goes from the element outwards, and Chinese from the outside in.

the-page = the page
element-plain = the { $noun }
element-named = the { $noun } "{ $name }"
element-with-icon = the { $noun } with the { $icon } icon
element-with-selector = the { $noun } { $selector }
element-by-ref = the element { $reference }
element-by-label = the field labelled "{ $label }"
element-by-text = the text "{ $text }"
element-by-placeholder = the field with the placeholder "{ $text }"
element-by-test-id = the element with the test id "{ $id }"
element-by-selector = the element matching `{ $selector }`
element-containing = { $element } containing "{ $text }"
element-placed = { $element } { $places }
join-inside = { $first } in { $second }
join-places = { $first } { $second }

place-under = under "{ $label }"
place-beside = beside "{ $label }"
place-month = in { $label }
place-day = on { $label }
place-in-a = in a { $container }
place-in-the = in the { $container }

container-named = { $kind } "{ $label }"
container-row = row
container-item = item
container-card = card
container-branch = branch
container-dialog = dialog
container-popup = popup
container-popup-of = popup of
container-month = month
container-day = day
container-line = line

# An ARIA role, or an everyday word for one.
element-noun = { $role ->
    [menu-item] menu item
    [column-header] column header
    [value-of] value of
   *[other] { $role }
}
