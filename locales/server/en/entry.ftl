email = Email
password = Password
password-hint = At least 8 characters.
sign-in = Sign in
sign-out = Sign out
forgotten-password = Forgotten it? Whoever runs this server can set a new one with "cuecast reset-password".
sign-in-and-resend = What you typed is not lost. Sign in in another tab, then reload this page to send it again.
outside-title = Choose an organisation
outside-advice = You are no longer in the organisation that you were working in. Choose another, or ask an admin for an invitation.

setup-needed = This server is new
setup-needed-advice = Open the set-up link that "cuecast serve" printed when it started. It creates the owner's account.
setup-title = Set up CueCast
setup-intro = Create the owner's account. You can invite your team afterwards.
setup-organisation-hint = Your team or company.
setup-project = First project
setup-submit = Create the account

join-title = Join { $organisation }
join-intro = { $email } is invited as { $role }.
join-password-hint = Choose one of at least 8 characters. If this email address has an account here, give its password.
join-submit = Join
