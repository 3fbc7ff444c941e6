watched-title = Changed lines
watched-file = File
watched-ran = Ran
watched-threw = Threw
watched-never-ran = Never ran
watched-not-observable = Not observable
watched-note = A line that ran was not necessarily asserted on.
watched-warning = The app served other source than the working tree's for { $path }{ $others ->
    [0] {""}
   *[other] {" "}and { $others } more
    }. A pass on a stale build proves nothing: rebuild or restart the app, and run again.
watched-stale = The served file differs from the working tree's.
watched-unverified = The served file could not be compared with the working tree's.
watched-deleted = It is deleted, and no page loaded it.
watched-not-script = It is not a script that the browser runs.
watched-unheard = No case has reported what it ran.
watched-no-maps = The app served no source maps.
watched-inlined = It is imported, but no map has it: the build may have folded it away.
watched-unreadable = It may be in a script whose source map could not be used.
watched-elsewhere = No source map has it or its folder, so it may be back-end code.
watched-server = No page loaded it as a script, so the server may render it.
watched-not-loaded = No page of the run loaded it.
watched-build-unverified = It could not be checked that the app was built from the working tree.
watched-line = Line { $line }
watched-lines = Lines { $lines }
