# The side panel, and the toolbar icon's badge.

badge-on = ON
badge-off = OFF
badge-running = RUN
badge-recording = REC
badge-connecting = …
badge-attention = !

panel-state-no_server = No server yet
panel-state-signed_out = Signed out
panel-state-revoked = Revoked
panel-state-connecting = Connecting…
panel-state-unreachable = Server unreachable
panel-state-outdated = Extension outdated
panel-state-server_outdated = Server outdated
panel-state-refused = Refused by the server
panel-state-idle = Idle
panel-state-off = Taking no jobs
panel-state-running = Running
panel-state-recording = Recording
panel-state-picking = Picking an element
panel-state-preparing = Preparing…
panel-state-paused = Paused

panel-notice-signed_out = Sign in to the console at { $server }, and this browser connects by itself.
panel-notice-revoked = An admin revoked this browser, so it takes no jobs. If you connect it again, it comes back as a new runner.
panel-notice-unreachable = { $server } does not answer. CueCast keeps trying, and loses nothing that you have recorded.
panel-notice-outdated = This extension is too old for its server, so it cannot record or replay. Unzip a new download over its folder, and press its reload button at chrome://extensions.
panel-notice-outdated_with_token = This extension is too old for its server, so it takes no jobs. Install the same release of cuecast as the server. Then restart “cuecast runner”, or run “cuecast extension” on this extension's folder and reload it.
panel-notice-server_outdated = { $server } is too old for this extension, so it cannot record or replay. Ask an admin to upgrade the server, or install the extension that its console offers.
panel-notice-refused = The server said: { $message }
panel-sign-in = Sign in
panel-download = Get the new extension
panel-connect-again = Connect again

panel-job-requester = Started by { $name }
panel-stop = Stop
panel-takes = Jobs that this browser takes
panel-takes-own = Only my own
panel-takes-own-hint = Runs that you start, and those that your API tokens send here by name.
panel-takes-all = The organisation's
panel-takes-all-hint = Anyone's jobs open windows here, and use this browser's sign-ins.
panel-takes-none = None
panel-takes-none-hint = Nothing runs here. You can still record.
panel-fact-server = Server
panel-fact-organisation = Organisation
panel-fact-user = User
panel-fact-runner = Runner
panel-fact-version = Version
panel-change-server = Change server
panel-server-url = Your CueCast server's URL
panel-server-hint = The URL of any page of its console will do.
panel-connect = Connect
panel-checking = Checking…
panel-cancel = Cancel

panel-refusal-bad_address = That is not a URL. Type one such as qa.example.com or 127.0.0.1:7420.
panel-refusal-not_cuecast = Something answers there, but it is not a CueCast server. Check the URL and its port.
panel-refusal-unreachable = The server does not answer. Check the URL, and that it is running.
panel-refusal-busy = Finish or stop what this browser is doing first.
panel-refusal-refused = That was refused: { $message }
panel-refusal-restarted = Chrome has just restarted the extension. Try again.

panel-start-title = Record a case
panel-open-a-page = Open the page where the case should start.
panel-project = Project
panel-project-by-url = The first that allows this page
panel-record-tab = Record this tab
panel-preparing = Getting the page ready. Wait until recording begins before you use it.
panel-pause = Pause
panel-resume = Resume
panel-pick-assert = Assert
panel-pick-capture = Capture

panel-picking-assert = Click the element to check. The page will not get the click.
panel-picking-capture = Click the element whose text to keep. The page will not get the click.
panel-picking-retarget = Click the element that step { $step } should use. The page will not get the click.
panel-picked-assert = Assert on { $element }
panel-picked-capture = Capture { $element }
panel-check = Check
panel-expected = Expected
panel-check-text_contains = Its text contains
panel-check-text_equals = Its text is exactly
panel-check-text_lacks = Its text does not contain
panel-check-text_matches = Its text matches a regular expression
panel-check-value = Its value is
panel-check-visible = It is visible
panel-check-checked = It is checked
panel-check-unchecked = It is not checked
panel-check-enabled = It is enabled
panel-check-disabled = It is disabled
panel-check-url = The page's URL is
panel-check-hidden = It is gone
panel-check-count = The number of rows in its table or list is
panel-gone-hint = Now do whatever removes it in the page, and then press Add step.
panel-still-there = The element is still in the page. Do whatever removes it, and add the step then.
panel-count-needed = The number of rows must be a whole number.
panel-pick-parent = Pick its parent
panel-menu-check-request = Check that it sends { $request }
panel-variable = Variable name
panel-pattern = Part to keep (regular expression, optional)
panel-add-step = Add step

panel-steps = Steps
panel-step-count = Steps: { $count }
panel-no-steps = Use the page as you normally would. Each step appears here.
panel-secret-of-step = Step { $step }: { $sentence }
panel-secret-in-start-url = The secret in the start URL
panel-use-secrets = Use these values
panel-tool-mark_secret = Mark as secret
panel-tool-delete_step = Delete
panel-tool-more = More
panel-menu-optional = Skip if its element is not there
panel-menu-soft = Go on if this check fails
panel-menu-section-setup = Set-up, up to this step
panel-menu-section-cleanup = Clean-up, from this step on
panel-tag-soft = Soft
panel-tag-setup = Set-up
panel-tag-cleanup = Clean-up
panel-tag-optional = Optional
panel-tool-for-step = { $tool }: { $sentence }

panel-warning-weak_locator = This element has no name, label or test id, so a change to the page may break the step.
panel-warning-ambiguous_locator = Other elements look just the same, so replay will stop here.
panel-warning-canvas = Replay clicks the middle of this canvas, not the same spot.
panel-warning-slider_track = Replay clicks the middle of this slider, which sets another value. Delete the step, and drag the handle.
panel-warning-clipboard = A paste outside a text field is not stored, so replay will stop here. Delete this step, and type the text instead.
panel-warning-second_question = The page asked a second question. Replay answers only the first, so it will stop here.
panel-warning-closed_shadow_root = This is inside a closed component, so replay clicks the middle of the component.
panel-warning-upload_too_large = The files are over { $megabytes } MB and were not stored, so the step only opens the chooser.
panel-warning-earlier_tab = A newer tab was still open, and replay works only in the newest until the page closes it.
panel-warning-modified_click = Replay clicks without the keys that you held.
panel-warning-several_options = Replay chooses only the first of these options.
panel-warning-drag_without_destination = The drag ended over no element, so replay cannot tell where to let go.

panel-name = Case name
panel-group = Group
panel-no-group = No group
panel-save-case = Save case
panel-save-revision = Save as a new revision
panel-saving = Saving…
panel-save-anyway = Save without one
panel-discard = Discard
panel-discard-question = Throw away the steps that you have recorded?
panel-keep-recording = Keep them

panel-allow-origin = Allow it in “{ $project }”
panel-page-not-allowed = { $origin } is not one of the project's allowed origins, so nothing is recorded there. { $advice }
panel-frame-not-allowed = A frame in this page is on { $origin }, which is not one of the project's allowed origins, so nothing is recorded in it. { $advice }
panel-ask-an-admin = Ask an admin to allow it in the project's settings.
panel-problem-sign_in = Sign in to the console first. Nothing that you have recorded is lost.
panel-problem-no_project = Your organisation has no project to record in.
panel-problem-busy = This browser is in the middle of a job or of another recording.
panel-problem-not_a_web_page = This tab shows no web page. Open the page where the case should start.
panel-problem-own_console = This tab shows the CueCast console, which is never recorded. Open the app that you want to test.
panel-problem-debugger_detached = Recording is paused: Chrome's debugging bar was cancelled, or another extension, such as a password manager, is in the way. Press Resume to go on.
panel-problem-tab_closed = The tab was closed. Save the steps so far, or press Resume to open the page again.
panel-problem-secrets_missing = Secrets are never written to disk, so this recording lost them when the browser closed. Its steps are kept. Type each secret again to save or resume it.
panel-problem-job_secrets_lost = The browser closed, and the secrets that the server gave this recording went with it. Save the steps so far, then record on from the case's page in the console.
panel-problem-unreadable_draft = This browser has an unsaved recording that this version of the extension cannot read. Update the extension to save it. Starting another recording discards it.
panel-problem-server_unreachable = The server does not answer. Nothing is lost: try again in a moment.
panel-problem-no_steps = There are no steps to save yet.
panel-problem-no_assertion = This case asserts nothing, so it would pass even if the page showed the wrong result. Press Assert to add a check.
panel-problem-too_many_steps = A case holds at most { $limit } steps. Save this one, and record the rest as another.
panel-problem-bad_variable_name = A variable's name takes only letters, digits, _, - and .
panel-problem-bad_pattern = That is not a regular expression, or it does not match the element's text.
panel-problem-variable_in_use = A later step uses the variable { $variable }. Delete that step first.
panel-problem-replay_failed = The case did not get as far as the step that you chose. { $message }
panel-replay-failed-at = The case failed at step { $step }, before the step that you chose. { $message }
panel-problem-refused = That was refused: { $message }

panel-saved-title = Saved “{ $name }”
panel-verify-advice = It counts as verified once a replay passes. A replay does each step again, for real.
panel-verify-advice-signed-in = You signed in while recording, so this browser no longer starts where the case does. An incognito window starts signed out. A replay does each step again, for real.
panel-verify = Replay to verify
panel-verify-incognito = Replay in incognito
panel-verify-signed-in = Replay as I am signed in
panel-requests-hint = To make or remove test data through the app's API, open the case and add the action “Send a request”.
panel-incognito-help = To replay in incognito, turn on “Allow in Incognito” in the extension's details. The case is saved, and you can run it from the console too.
panel-open-details = Open the extension's details
panel-open-case = Open the case
panel-open-report = Open the report
panel-done = Done
panel-run-queued = Waiting to replay…
panel-run-running = Replaying…
panel-run-passed = Passed. The case is verified.
panel-run-failed = The replay failed.
panel-run-error = The browser could not replay it.
panel-run-cancelled = The replay was cancelled.
panel-run-timed_out = The replay ran out of time.
panel-run-lost = The replay lost touch with the server.

panel-file-lost = The browser has lost { $name }. Delete its step, and upload it again.
panel-page-unopened = The page could not be opened: { $cause }.
panel-value-needed = This check needs a value.
panel-request-unreadable = The worker cannot read this request.

panel-menu-unique = Make unique
panel-menu-this-date = This date
panel-menu-relative = { $days ->
    [0] The day of the run
    [1] 1 day after the run's day
   *[other] { $days } days after the run's day
}
panel-menu-relative-before = { $days ->
    [1] 1 day before the run's day
   *[other] { $days } days before the run's day
}
panel-offer-day = Which day should a run use?
panel-tie-doubtful = Does this step mean the value of step { $step }?
panel-tie-yes = Yes
panel-tie-no = No
panel-tie-manual = This step cannot follow the value of step { $step }, and may act on the record that you just made. Delete it, or keep it as it is.
panel-tie-keep = Keep it
panel-seed = To make a new code in each run, paste the key or the otpauth:// URI from the app's two-factor set-up.
panel-seed-label = Seed for one-time codes
panel-seed-use = Use seed
panel-problem-undecided_tie = Answer the question under step { $step } first.
panel-problem-bad_seed = That is not a Base32 key or an otpauth://totp URI.
