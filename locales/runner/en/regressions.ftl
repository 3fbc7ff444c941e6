## How a step turned out worse than at recording

regressed-opening = Opening the start page
regressed-step = Step { $number }
regressed-request = { $step } sent { $request }, which { $result }.
regressed-no-reply = { $step } sent { $request }, which got no reply in time. At recording it { $recorded }.
regressed-blank-page = { $step } left the page blank. At recording it did not.
regressed-error-page = { $step } led to an error page. At recording it did not.
regressed-sign-in-page = { $step } ended at a sign-in page. At recording it did not.
regressed-errors = { $step } { $errors }. At recording there was no error.
regressed-other-errors = { $step } { $errors }. At recording it did not.
regressed-threw = { $step } threw "{ $exception }", and did not send { $request }. At recording that { $recorded }.
regressed-no-write = { $step } sent nothing that could change data. At recording it sent { $request }, which { $recorded }.
regressed-no-download = { $step } brought no download. At recording it did.
regressed-accepted = { $step } { $acceptance }. At recording the app refused it: it { $refusal }.
recorded-result = At recording it { $result }.
recorded-no-script-failure = At recording no script failed.
recorded-no-request = The recording made no such request.

## Each completes "It ...".

did-send = sent { $request }, which { $result }
did-show = showed "{ $notice }"
did-show-errors = showed the error { $errors }
did-invalidate = left { $count ->
    [1] a field
   *[other] { $count } fields
} invalid: { $fields }
join-results = { $first } and { $second }
in-quotes = "{ $text }"
invalid-unlabelled = one with no label
invalid-with-message = { $field } ({ $message })

reply-status = answered { $status }
reply-code = answered { $status } with the code { $code }
reply-error = answered { $status } with an error
reply-error-code = answered { $status } with the error code { $code }
reply-with-message = { $reply } "{ $message }"
reply-without-error = { $reply } with no error
reply-with-data = { $reply } with data
reply-web-page = answered with a web page
reply-disconnected = lost its connection ({ $cause })
reply-aborted = was aborted
reply-pending = had no reply yet

## Differences that fail no step

differs-request = { $request } { $result }.
differs-missing-request = { $request } was sent at recording, and not now.
differs-new-notice = A notice said "{ $notice }".
differs-exception-at = { $exception } ({ $source })
differs-notice = A notice said "{ $notice }". At recording it said "{ $recorded }".

## The request that proves a repair, or refutes it

proof-given = { $reason }, proved by the same request
proof-missing = The nearest { $noun } was tried, and did not lead to { $requests }.
proof-refuted = The nearest { $noun } now sends { $request }. That request was not sent.
proof-refuted-later = After the repair of step { $step }, this step sends { $request }. That request was not sent.
proof-too-early = { $request }, where the recording sent nothing until { $recorded } in step { $step }
proof-other-choice = { $request } with { $choice }, which the recording did not
proof-other-fields = { $request } with other fields than at recording
proof-more-records = { $request } for more records than at recording
proof-other-request = { $request }, not { $recorded }
proof-no-write = { $request }, where the recording wrote nothing
