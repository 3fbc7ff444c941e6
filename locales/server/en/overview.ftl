overview-span = Period
overview-days = { $days } days
overview-rate = Pass rate
overview-passes = { $passed } of { $results } case results passed
overview-rate-chart = Pass rate by day, { $rate } over { $days } days. The table below has the figures.
overview-duration = Duration
overview-duration-note = on average, for a case that passes
overview-duration-chart = Duration by day, { $duration } on average over { $days } days. The table below has the figures.
overview-as-table = Show as a table
overview-day = Day
overview-results = Results
overview-date = { $day } { $month ->
    [1] Jan
    [2] Feb
    [3] Mar
    [4] Apr
    [5] May
    [6] Jun
    [7] Jul
    [8] Aug
    [9] Sep
    [10] Oct
    [11] Nov
   *[12] Dec
}
overview-no-results = No results in the last { $days } days
overview-no-results-advice = Run a case or a plan, and its pass rate and duration are charted here.
overview-list-failing = Failing cases
overview-list-flaky = Flaky cases
overview-list-review = To review
overview-empty-review = Nothing to review. Agents' proposals and runs' repairs appear here.
overview-all-review = Review all
overview-list-runners = Runners online
overview-empty-failing = No case failed its last run.
overview-empty-flaky = No case keeps switching between passing and failing.
overview-empty-runners = Nothing can run until one is online. Open Chrome with the CueCast extension, or start “cuecast runner”.
overview-streak = { $failed } of the last { $total } results failed
overview-more = Show more
overview-all-runners = All runners
overview-busy = Busy
overview-idle = Idle
overview-takes-own = only its owner's runs
overview-takes-none = takes no runs
