# Dates and one-time codes.

found-no-day = no calendar shows { $date }, or can be turned to it
found-day-twice = several calendars show { $date }
found-other-month = that is a day of { $month }. To turn the calendar, click the text { $reference }
failed-time-zone = This browser does not know the project's time zone. Update Chrome, or choose another zone in the project's settings.
failed-bad-seed = The secret "{ $name }" is not a seed for one-time codes. Give it the Base32 key or the otpauth:// URI from the app's two-factor set-up.
log-awaiting-code = Waiting for the next one-time code
