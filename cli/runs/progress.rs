//! How far a run has got, on standard error: a bar on a terminal, and a plain line now and then in a log.

use std::time::{Duration, Instant};

use cuecast_server::wire::{RunView, Status};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal::{counted, errln};

const BAR: &str = "{spinner} {bar:30} {msg} · {elapsed}";
const TICK: Duration = Duration::from_millis(120);
/// Some CI systems end a step that has been silent for long.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub struct ProgressDisplay {
    bar: ProgressBar,
    /// The cases that were done at the last line.
    cases_done: u32,
    last_line: Instant,
}

fn describe(run: &RunView) -> String {
    if run.summary.status == Status::Queued {
        return "Waiting for a runner".into();
    }
    let progress = run.progress;
    let cases = counted(progress.cases_total as usize, "case");
    format!(
        "{} of {cases} done, {} of {} steps",
        progress.cases_done, progress.steps_done, progress.steps_total
    )
}

impl ProgressDisplay {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(BAR).expect("the template is valid");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(TICK);
        Self { bar, cases_done: 0, last_line: Instant::now() }
    }

    pub fn show(&mut self, run: &RunView) {
        self.bar.set_length(run.progress.steps_total.max(1).into());
        self.bar.set_position(run.progress.steps_done.into());
        self.bar.set_message(describe(run));
        let is_due = run.progress.cases_done > self.cases_done || self.last_line.elapsed() >= LONGEST_SILENCE;
        if self.bar.is_hidden() && is_due {
            errln!("{}", describe(run));
            (self.cases_done, self.last_line) = (run.progress.cases_done, Instant::now());
        }
    }
}
