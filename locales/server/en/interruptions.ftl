# A project's interruptions.

interruptions = Interruptions
interruptions-hint = Banners and dialogs that may cover any step. A run dismisses one only when it is in the way, and its report says so.
interruptions-none = None yet. Add one below, or choose “Make an interruption” in the menu of a step that closes a banner.
interruption-by-name = When “{ $text }” is in the way, click “{ $click }” in it.
interruption-by-test_id = When “{ $text }” is in the way, click the element in it with the test id “{ $click }”.
interruption-by-css = When “{ $text }” is in the way, click the element in it that matches “{ $click }”.
interruption-new = New interruption
interruption-new-hint = The click is real, in every case of this project. Choose a button that changes no data.
interruption-text = The banner or dialog says
interruption-text-hint = A few words that no other dialog has, such as “We use cookies”.
interruption-way = Find what to click by its
interruption-way-name = Name or text
interruption-way-test_id = Test id
interruption-way-css = CSS selector
interruption-click = What to click
interruption-add = Add interruption
step-make-interruption = Make an interruption
must-be-few-interruptions = a project can have at most { $most } interruptions
must-be-interruption-text = must be one line of 1 to { $most } characters
