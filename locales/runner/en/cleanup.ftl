## Set-up and clean-up

stopped-cleanup-limit = Clean-up reached its time limit of { $seconds } s.
skipped-after-setup = The plan's set-up failed.
skipped-without-setup-value = It needs { $name }, which the plan's set-up did not capture.
cleanup-value-missing = It needs { $name }, and the step that gives that value did not get so far.
cleanup-value-unsaved = It names its record by a value that step { $step } was to save. That step did not pass, so a record with that value may be someone else's.
cleanup-after-failed-step = Step { $step } of the clean-up failed, so the page may not be the one that this step expects.
cleanup-after-skipped-step = It follows on from step { $step }, which was skipped.
cleanup-page-not-reached = The case did not reach the page that this step was recorded on, or may have reached another record's. The step was not tried, since it could have changed the wrong record. Begin the clean-up with a navigation, or use a request.
cleanup-unnamed-record = This step changes one record, and neither it nor its page's URL says which. The page would have to be opened again, and might then show another, so the step was not tried. Begin the clean-up by choosing the record, or use a request.
cleanup-goes-by-order = This step finds its element by position. After a failure another record may be in that position, so the step was not tried. Find the element by its row's text.
cleanup-led-elsewhere = Clean-up opened { $url }, and the app went to { $found } instead. The step was not tried.

## Soft checks

failed-soft-checks-too = { $failure } { $count ->
        [one] The soft check at step { $steps } failed too.
       *[other] The soft checks at steps { $steps } failed too.
    }
