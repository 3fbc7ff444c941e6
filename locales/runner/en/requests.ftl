## What is wrong with a request as it is written. Each follows the name of a field.

must-be-reply-path = must be a JSONPath such as $.data.id, or a regular expression with a group such as /orders/(\d+)
must-be-json-path = has a JSONPath that goes wrong at character { $position }
must-be-shallow-path = has a JSONPath whose brackets are more than { $most } deep
must-lack-body = must be empty for a { $method } request
must-be-json-body = looks like JSON, but goes wrong on line { $line }. To send it as it is, add a Content-Type header
must-be-header-names = must have only letters, digits and hyphens in a name
must-be-header-lines = must have no line break in a value
must-lack-browser-header = must not have { $name }, which the browser writes itself

## A request step's log

log-request-signed = Signed it with { $headers }
log-request-answered = { $request } answered { $status }
log-request-captured = Captured "{ $value }" as { $variable }

## Why a request step fails

failed-request-value = The value of { $reference } cannot stand in that part of the request, so nothing was sent.
failed-request-path = The path { $path } { $problem }.
failed-request-unsent = { $request } could not be sent: { $cause }.
failed-request-unanswered = { $request } got no reply: { $cause }.
failed-request-in-doubt = { $request } got no reply: { $cause }. The app may have carried it out, so it is not sent again.
failed-request-redirect = { $request } answered with a redirect that was not followed. { $reason }
failed-request-redirects = { $request } was redirected more than { $most } times.
failed-request-large = { $request } answered with more than { $most } MB, which is more than a step reads.
failed-request-status = { $request } answered { $status }.
failed-request-error = { $request } answered { $status }, but its reply says that it failed.
failed-request-sign-in = { $request } was redirected to the sign-in page { $url }.
failed-request-error-page = { $request } was redirected to the error page { $url }.
failed-request-no-value = { $request } answered { $status }, but its reply has no value at { $path }.
failed-request-several = { $request } answered { $status }, but its reply has { $count } values at { $path }, where one is needed.
failed-request-other-value = { $request } answered { $status }, but its reply has another value at { $path }.
request-timed-out = none came within { $seconds } s
request-no-window = the job's window was closed
request-any-success = a success
request-reply = { $status } { $body }

awaited-signature = a credential to sign the request with
found-no-signature = the page has sent no bearer or CSRF header to { $origin }, and has no CSRF cookie or field for it

## The check `sent`

found-not-sent = it has sent no such request since the last input
found-sent-unanswered = { $request } has had no reply
found-sent-status = { $request } answered { $status }
found-sent-error = the reply to { $request } says that it failed
