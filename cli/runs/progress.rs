//! How far a run has got, on standard error: a bar on a terminal, and a plain line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Deserialize;

use crate::terminal::{counted, errln};

const BAR: &str = "{spinner} {bar:30} {msg} · {elapsed}";
const TICK: Duration = Duration::from_millis(120);
/// Some CI systems end a step that has been silent for long.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
pub struct State {
    pub id: String,
    pub name: String,
    status: String,
    progress: Progress,
}

#[derive(Deserialize)]
struct Progress {
    steps_done: u64,
    steps_total: u64,
    cases_done: usize,
    cases_total: usize,
}

pub struct ProgressDisplay {
    bar: ProgressBar,
    /// The cases that were done at the last line.
    cases_done: usize,
    last_line: Instant,
}

impl State {
    pub fn has_ended(&self) -> bool {
        !matches!(self.status.as_str(), "queued" | "running")
    }

    fn words(&self) -> String {
        let Progress { steps_done, steps_total, cases_done, cases_total } = self.progress;
        match self.status.as_str() {
            "queued" => "Waiting for a runner".into(),
            _ => format!(
                "{cases_done} of {} done, {steps_done} of {steps_total} steps",
                counted(cases_total, "case")
            ),
        }
    }
}

impl ProgressDisplay {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(BAR).expect("the template is valid");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(TICK);
        Self { bar, cases_done: 0, last_line: Instant::now() }
    }

    pub fn show(&mut self, state: &State) {
        self.bar.set_length(state.progress.steps_total.max(1));
        self.bar.set_position(state.progress.steps_done);
        self.bar.set_message(state.words());
        let is_due =
            state.progress.cases_done > self.cases_done || self.last_line.elapsed() >= LONGEST_SILENCE;
        if self.bar.is_hidden() && is_due {
            errln!("{}", state.words());
            (self.cases_done, self.last_line) = (state.progress.cases_done, Instant::now());
        }
    }
}
