# Values that differ in each run, and edits that later steps depend on.

unique-make = Make unique
unique-hint = Adds a part that is new in each run, here and in the later steps that show this value.
unique-impossible = cannot be made unique: it is empty, a date, a short number or a secret, or is unique already

carry-title = Later steps show the old value
carry-hint = Nothing is saved yet. The steps that clearly mean this value will follow it. A step that keeps the old value may act on an old record, and still pass.
carry-doubtful = Tick the steps that should use the new value
carry-manual = These steps cannot follow it: they know the old record by its number or in another spelling, they call a flow that holds the old value, or the new value is empty or secret. After saving, capture the number and use it, give the flow an input, or record them again.
carry-step = Step { $number }: { $sentence }
carry-too-many = may change at most { $most } typed values in one save
carry-refused = Nothing was saved, since later steps show a value that was edited: { $problems }. Send the edit again with `carry`, the numbers of the steps that should follow the new value, or [] for none.
carry-refused-doubtful = these may show it by chance: { $steps }
carry-refused-manual = these cannot follow it, and must be edited too, as by capturing their record's number or giving their flow an input: { $steps }
carry-refused-in-callers = these steps of the flow's callers may depend on it, and cannot follow it: { $steps }
carry-refused-callers = Nothing was saved, since steps of the flow's callers depend on the old value: { $steps }. Make the value an input and have those callers give it, or edit their steps first.
carry-callers = These steps of the flow's callers may depend on the old value, and cannot follow it. Make the value an input, or edit them too.
carry-caller-step = step { $step } of "{ $caller }"

day-question = Which day should a run use?
day-fixed = This date
day-relative = A number of days from the run's day
day-date = Date
day-days = Days from the run's day
day-days-hint = 0 is the run's day, and -1 the day before.
day-save = Set the day
must-be-date = must be a date, such as 2027-01-07
must-be-day-offset = must be at most { $most } days before or after the run's day

project-time-zone = Time zone
project-time-zone-hint = Says what day a run's dates count from. If it is empty, each runner uses its own.
form-part-time_zone = Time zone
must-be-time-zone = must be the name of a time zone, such as Asia/Shanghai

seed-question = Is this a one-time code?
seed = Seed for one-time codes
seed-hint = The key or the otpauth:// URI from the app's two-factor set-up. It is kept as a secret, and each run makes a new code from it.
seed-save = Use seed
must-be-seed = must be a Base32 key or an otpauth://totp URI
