refusal-unauthenticated = You are signed out
refusal-forbidden = That is not allowed
refusal-not_found = Not found
refusal-invalid = That did not work
refusal-conflict = That did not work
refusal-too_many_attempts = Too many attempts
refusal-storage = The server has a problem

error-no-page = There is nothing at this address.
error-bad-address = This address is not one of the console's. Check that it was copied whole.
error-storage = The server could not use its storage. Its log has the details.
error-foreign-origin = This change did not come from a page of { $origin }, so it was not made. Behind a proxy, start the server with --public-url.
error-not-member = You are not a member of this session's organisation. Switch to another, or ask for an invitation.
error-role = Only an { $role } of the organisation can do this. Ask one.
error-unknown = There is no such { $what } in this organisation. Check the id.
link-not-valid = This link is not valid. Check that it was copied whole.
link-expired = This link has expired. Ask for the report again to get a new one.

# What is wrong with a field. The API puts the field's name in front.
must-be-name = must be one line of 1 to { $most } characters
must-be-number = must be a whole number
must-be-offered = must be one of the choices
must-be-email = must be an address such as name@example.com
must-be-password = must have at least { $least } characters, and at most { $most }
is-wrong = is wrong

session-ended = This session has ended. Sign in again.
wrong-sign-in = The address or the password is wrong.
too-many-passwords = Too many wrong passwords. Try again in { $seconds } s.
set-up-already = This server has been set up, and the link is spent. Sign in instead.
email-taken = { $email } already has an account here. Use another address, or another data folder.
owner-needed = An organisation needs an owner. Make someone else one first.
member-already = { $email } is a member already.
invitation-spent = This invitation was used or withdrawn, or has expired. Ask an admin for a new one.
