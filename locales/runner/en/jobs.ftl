## The browser

browser-failed = The browser could not go on: { $cause }.
browser-page-replaced = the page was being replaced
browser-page-unresponsive = the page stopped responding
browser-unresponsive-while-mapped = the page stopped responding while its code was being mapped, which slows it down. Run the case on a less busy machine, or without mapping or watched lines to see whether the app itself hangs
browser-page-stuck = The page stopped responding. A script in it may be stuck in a loop.
browser-no-reply = no reply came in { $seconds } s
browser-no-reason = Chrome gave no reason
browser-bad-reply = Chrome's reply is malformed
browser-bad-probe-reply = the probe's reply is malformed
browser-wrong-answer = the page's answer does not fit the question
browser-probe-failed = the probe failed: { $error }
browser-files-unattached = the files could not be attached
browser-incognito-forbidden = the extension is not allowed in incognito. Allow it in its details at chrome://extensions
browser-incognito-open = an incognito window is open, and the case would share its session. Close it
browser-tab-crashed = The tab crashed.
browser-tab-closed = The job's tab was closed.
browser-debugging-cancelled = Chrome's debugging bar was cancelled, which takes the tab away from the runner.
browser-debugger-detached = Chrome detached the debugger from the tab. Another extension's frame in the page, such as a password manager's, does this.

## Why a runner stops

stopped-quitting = The runner was stopped: its Chrome was closed, or `cuecast runner` was ended or killed.
stopped-in-panel = Stop was pressed in the side panel.
stopped-timed-out = The job reached its time limit.
stopped-saved = The recording was saved.
stopped-cancelled = The job was cancelled.
stopped-worker = Chrome stopped the extension's service worker during the job. Whether the step under way reached the page is unknown, and it was not sent again.
stopped-frozen = The runner was frozen, or its computer slept, for about { $seconds } s. It could not renew its lease in time, so it stopped acting.
stopped-unreachable = The runner could not reach the server to renew its lease, so it stopped acting.
stopped-unconfirmed = The runner could not confirm its lease: { $cause }
stopped-lease-ended = The server ended the lease: { $cause }
stopped-unreported = The runner could not report its results: { $cause }
stopped-recording = The recording could not go on: { $cause }
failed-after-freeze = The runner was frozen, or its computer slept, for about { $seconds } s, so this may not be the app's fault: { $failure }

server-unreachable = the server could not be reached
server-answered = the server answered { $status }
server-reply-unreadable = The runner cannot read the server's reply. Update the extension.

## Cases

skipped-signed-in = The browser was signed in already.
skipped-after-failure = An earlier case failed, and the plan stops on the first failure.
failed-login = Login preparation failed. { $failure }
failed-anothers-session = { $failure } The browser was signed in on this site for another environment. If the site then hides its sign-in page, begin the login case by signing out.
failed-still-signed-out = The login case passed, but the browser is still not signed in. { $failure }
