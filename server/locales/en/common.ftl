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
form-overtaken = Someone changed this after you opened it, so your edit is not saved yet. Open it in another tab to see their change, or save again to replace it.
