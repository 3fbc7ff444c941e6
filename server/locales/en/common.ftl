own-name = English
language = Language
theme = Theme
theme-system = As the system
theme-light = Light
theme-dark = Dark
skip-to-content = Skip to the content
nav-label = Project
nav-overview = Overview
nav-cases = Cases
nav-plans = Plans
nav-history = History
nav-settings = Settings
organisation = Organisation
organisations = Organisations
project = Project
projects = Projects
project-new = New project
project-hint = One app under test, with its cases and plans.
account = Your account
account-menu = { $email }: account, language and theme
role-owner = Owner
role-admin = Admin
role-member = Member

cancel = Cancel
confirm = Confirm
copy = Copy
copied = Copied
go-back = Go back
form-marked = That did not work. Check the marked field.

status-none = No result
status-queued = Queued
status-running = Running
status-passed = Passed
status-failed = Failed
status-error = Runner error
status-cancelled = Cancelled
status-timed_out = Timed out
status-lost = Runner lost
status-unknown = Unknown

duration-millis = { $millis } ms
duration-seconds = { $seconds } s
duration-minutes = { $minutes } min { $seconds } s
ago-now = just now
ago-minutes = { $count } min ago
ago-hours = { $count } h ago
ago-days = { $count ->
    [one] 1 day ago
   *[other] { $count } days ago
}

form-unsaved = Unsaved changes
form-run-unsaved = This page has unsaved changes, which the run will not use. They will be here when you come back. Run what is saved?
form-overtaken = Someone saved this at the same moment, so your edit is not saved yet. Save again to merge the two.
form-clashes = Someone changed this after you opened it, and their change clashes with yours. Choose what to keep, and save again. All other changes, theirs and yours, are kept.
form-keep-theirs = Keep theirs
form-keep-ours = Use mine
form-no-value = (none)
form-part-name = Name
form-part-base_url = Base URL
form-part-login = Login preparation
form-part-case_ids = The order of the cases
form-part-environment_id = Environment
form-part-parent_id = Parent group
form-part-viewport = Viewport
form-part-step_timeout_ms = Longest wait for a step, in milliseconds
form-part-ignored_addresses = Addresses to ignore
form-part-ignored_messages = Messages to ignore
form-part-origins = Origins
acting-refused = Nothing was changed
acting-other-organisation = This form is for { $organisation }, and you have switched to another organisation since you opened it. Switch back, then reload this page to send it again.
acting-switch-back = Switch back to { $organisation }
acting-other-user = This form was opened by another user, and this browser is now signed in as { $email }.
acting-not-member = This form is for an organisation that you are no longer in.
