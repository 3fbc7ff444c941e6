refusal-unauthenticated = You are signed out
refusal-forbidden = That is not allowed
refusal-not_found = Not found
refusal-invalid = That did not work
refusal-conflict = That did not work
refusal-too_many_attempts = Too many attempts
refusal-too_many_requests = Too many requests
refusal-storage = The server has a problem

error-no-page = There is nothing at this URL.
error-bad-address = This URL is not one of the console's. Check that it was copied whole.
error-in-field = { $field }: { $problem }
error-storage = The server could not use its storage. Its log has the details.
error-run-started = The run { $run } was started, and cannot be read now. Do not start it again: ask for it by this id. { $cause }
error-run-in-doubt = The run may have been started, as { $run }. Ask for it by this id before you start it again. { $cause }
error-foreign-origin = This change did not come from a page of { $origin }, so it was not made. Behind a proxy, start the server with --public-url.
error-not-member = You are not a member of this session's organisation. Switch to another, or ask for an invitation.
error-role = Only an { $role } of the organisation can do this. Ask one.
error-unknown = There is no such { $what } in this organisation. Check the id.
link-not-valid = This link is not valid. It was withdrawn, or not copied whole.
link-expired = This link has expired. Ask for the report again to get a new one.

# What is wrong with a field. The API puts the field's name in front.
must-be-name = must be one line of 1 to { $most } characters
must-be-number = must be a whole number
must-be-offered = must be one of the choices
must-be-email = must be an email address such as name@example.com
must-be-password = must have at least { $least } characters, and at most { $most }
is-wrong = is wrong

session-ended = This session has ended. Sign in again.
wrong-sign-in = The email address or the password is wrong.
too-many-requests = Too many requests in the last minute. Try again in { $seconds } s.
queue-full = This organisation has { $most } jobs waiting, which is the limit. Let some finish or cancel them, and try again.
too-many-passwords = Too many wrong passwords. Try again in { $seconds } s.
set-up-already = This server has been set up, and the link is spent. Sign in instead.
email-taken = { $email } already has an account here. Use another email address, or another data folder.
owner-needed = An organisation needs an owner. Make someone else one first.
member-already = { $email } is a member already.
token-is-not-theirs = { $id } is not a token that this member made or last rotated
invitation-spent = This invitation was used or withdrawn, or has expired. Ask an admin for a new one.

is-required = is required
name-taken = is taken. Choose another
must-tick-one = must have at least one ticked
must-be-between = must be from { $least } to { $most }
must-be-seconds = must be a number of seconds, above 0 and at most { $most }
must-be-at-most = must be at most { $most }
must-be-at-most-bytes = must be at most { $most } bytes long
must-each-be-at-most-bytes = each must be at most { $most } bytes long
must-be-plain-name = may hold only letters, digits, _, - and .
must-have-plain-names = their names may hold only letters, digits, _, - and .
must-not-be-number = must not be a number: the recorder numbers a case's secrets
must-hold-cases = must hold 1 to { $most } cases
must-be-url = must be a whole http or https URL, such as http://localhost:3000/
must-lack-credentials = must not hold a user name or password, which would be stored unencrypted
must-lack-query = must have no query or fragment, since paths are added to it
must-be-origin = must be an origin such as https://shop.example, with no path or wildcard
origin-required = is required where there is no base URL
variable-twice = "{ $name }" is there twice
url-is-own-server = { $origin } is the CueCast server itself. Give the URL of the app to test
url-not-allowed = { $origin } is not allowed. Jobs run on loopback addresses, such as localhost, and on the project's allowed origins
url-shares-console-host = the console is on { $host } too, so the app would be sent its cookies. Give the console a host name of its own, and start the server with --public-url
environment-name-taken = The project has an environment of that name. Choose another.
environment-in-use = The plan "{ $plan }" uses this environment. Change that first.
secret-name-taken = The { $kind } "{ $name }" has a secret of that name. Choose another.
incognito-with-login = "{ $name }" is an incognito case, so it starts from a clean session and cannot reuse a prepared login. Use a plan and an environment without login preparation for it.

must-be-json = must be { $what ->
    [boolean] true or false
    [natural] a whole number, neither negative nor too large
    [integer] a whole number
    [number] a number
    [string] a string
    [array] an array
    [object] an object
   *[other] { $what }
}
must-be-one-of = must be one of { $names }
must-hold-items = must be an array of 1 to { $most } items
holds-wrong-type = holds a value of the wrong type, in place of { $expected }
is-given-twice = is given twice
is-malformed = is not in the expected form
is-nested-too-deeply = is nested more than { $most } levels deep
is-not-json = is not JSON, at line { $line } column { $column }
is-unknown-field = is not expected here. The fields are: { $count ->
    [0] none
   *[other] { $names }
}
is-not-for-this-action = is not expected here. This kind of action does not take it
is-only-for-a-role = is not expected here. Only a role has a name
must-have-one-selector = needs exactly one of ref, role, label, text, placeholder, test_id, css, and has { $count }. Narrow it with name (for a role), has_text or within
must-be-assertion = must be assert or assert_text
group-not-empty = The group holds cases or groups. Move or delete them first.
case-lacks-screenshot = The case has no such screenshot.
secret-lacks-origin = is not one of this secret's. An admin can add it
pairing-code-spent = This code has been used or has expired. Reload the console.
browser-signed-out = This browser is signed out. Sign in to the console.
not-in-organisation = You are in no such organisation. Check the id.
token-has-ended = This token has expired or was revoked. Make a new one.
account-just-made = { $email } has just got an account. Try again with its password.
cursor-is-unknown = is not a next_cursor of this list. Start again without one
body-too-large = was cut short, or is larger than { $most } MB
