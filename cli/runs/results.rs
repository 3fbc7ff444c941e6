//! What came of a run.

use anyhow::Result;
use cuecast_protocol::{CaseId, Diagnostics, Failure, Section, Warning};
use cuecast_server::wire::{
    CaseStatus, CaseView, CleanupView, Detail, InFlow, ReportView, Status, StepView, TaskId,
};
use serde::Serialize;

use super::Outcome;
use crate::client::with_query;
use crate::terminal::{counted, outln};

#[derive(Serialize)]
pub struct Run {
    /// `None` if it did not start.
    pub run_id: Option<TaskId>,
    pub name: String,
    pub report: RunReport,
    pub healed_steps: Vec<AtStep<Healing>>,
    pub failed_steps: Vec<AtStep<Failure>>,
    pub warnings: Vec<AtStep<Warning>>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum RunReport {
    Complete(Box<ReportView>),
    /// The run was refused, or the server's report could not be read.
    Missing {
        status: Status,
        reason: String,
    },
}

/// A repair, a failure or a warning, with the step that it belongs to.
#[derive(Serialize)]
pub struct AtStep<T> {
    case_id: CaseId,
    /// The case's place in the run.
    position: u32,
    step: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    flow: Option<InFlow>,
    sentence: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<Section>,
    #[serde(flatten)]
    what: T,
}

#[derive(Serialize)]
pub struct Healing {
    old: String,
    new: String,
    reason: String,
}

impl RunReport {
    pub fn complete(&self) -> Option<&ReportView> {
        match self {
            Self::Complete(report) => Some(report),
            Self::Missing { .. } => None,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Complete(report) => report.status,
            Self::Missing { status, .. } => *status,
        }
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Complete(report) => report.reason.as_deref().unwrap_or_default(),
            Self::Missing { reason, .. } => reason,
        }
    }
}

/// Without each login case that the browser had no need of.
pub(super) fn cases_in(report: &ReportView) -> impl Iterator<Item = &CaseView> {
    report
        .login
        .iter()
        .chain(&report.cases)
        .filter(|case| !case.signs_in || case.status != CaseStatus::Skipped)
}

impl Run {
    pub(super) async fn read(
        id: &TaskId,
        name: String,
        get: impl AsyncFn(&str) -> Result<ReportView>,
    ) -> Result<Self> {
        let route = format!("/runs/{id}/report");
        let report = get(&route).await?;
        // Every step's result is much to fetch, and a plain pass has nothing to add.
        let is_plain = report.status == Status::Passed && report.healed == 0 && report.warning_count == 0;
        let mut run = Self::new(Some(id.clone()), name, RunReport::Complete(report.into()));
        if !is_plain {
            run.add_steps(&get(&with_query(&route, &Detail { detail: true })?).await?);
        }
        Ok(run)
    }

    pub(super) fn new(run_id: Option<TaskId>, name: String, report: RunReport) -> Self {
        Self { run_id, name, report, healed_steps: vec![], failed_steps: vec![], warnings: vec![] }
    }

    fn add_steps(&mut self, detail: &ReportView) {
        for case in cases_in(detail) {
            for step in case.steps.iter().flatten() {
                let healings = step.result.repairs.iter().map(|repair| Healing {
                    old: repair.old.to_string(),
                    new: repair.new.to_string(),
                    reason: repair.reason.to_string(),
                });
                self.healed_steps.extend(healings.map(|healing| AtStep::at(case, step, healing)));
                self.failed_steps
                    .extend(step.result.failure.clone().map(|failure| AtStep::at(case, step, failure)));
                self.warnings.extend(
                    step.result.warnings.iter().map(|warning| AtStep::at(case, step, warning.clone())),
                );
            }
        }
    }

    pub(super) fn unfinished(run_id: Option<TaskId>, name: String, why: &anyhow::Error) -> Self {
        Self::new(run_id, name, RunReport::Missing { status: Status::Error, reason: format!("{why:#}") })
    }

    pub fn outcome(&self) -> Outcome {
        match self.report.status() {
            Status::Passed => Outcome::Passed,
            Status::Failed => Outcome::Failed,
            _ => Outcome::Error,
        }
    }

    pub(super) fn healing_lines(&self, case: &CaseView) -> Vec<String> {
        let own = self.healed_steps.iter().filter(|entry| entry.position == case.position);
        own.map(|entry| {
            let Healing { old, new, reason } = &entry.what;
            format!("Step {} was healed: {old} is now {new}. {reason}", entry.place())
        })
        .collect()
    }

    pub(super) fn warning_lines(&self, case: &CaseView) -> Vec<String> {
        let own = self.warnings.iter().filter(|entry| entry.position == case.position);
        own.map(|entry| format!("Warning at step {}: {}", entry.place(), entry.what.message)).collect()
    }

    /// Where and why the case did not pass. With soft checks, that may be several steps.
    pub(super) fn failure_lines(&self, case: &CaseView) -> Vec<String> {
        let is_own = |entry: &&AtStep<Failure>| {
            entry.position == case.position && entry.section != Some(Section::Cleanup)
        };
        let cause = self.report.complete().and_then(|report| report.failure.as_ref());
        let cause = cause.filter(|cause| cause.position == case.position);
        let mut lines: Vec<_> = match self.failed_steps.iter().filter(is_own).collect::<Vec<_>>()[..] {
            [] => {
                let diagnostics = cause.into_iter().flat_map(|cause| diagnostic_lines(&cause.diagnostics));
                case.reason.iter().cloned().chain(diagnostics).collect()
            }
            [only] => only.lines(case.reason.clone()),
            ref several => {
                several.iter().flat_map(|entry| entry.lines(Some(entry.what.message.to_string()))).collect()
            }
        };
        for file in cause.iter().flat_map(|cause| &cause.changed_lines) {
            let lists = [("threw", &file.threw), ("ran", &file.ran)].into_iter();
            lines.extend(lists.filter_map(|(verb, it)| {
                Some(format!("Changed lines that {verb}: {}:{}", file.path, it.as_ref()?))
            }));
        }
        lines
    }

    pub fn print(&self) {
        println!();
        let Some(report) = self.report.complete() else {
            return outln!("There is no result: {}", self.report.reason());
        };
        let is_notable = |case: &&CaseView| {
            !case.signs_in || case.status != CaseStatus::Reached(Status::Passed) || case.healed.is_some()
        };
        for case in cases_in(report).filter(is_notable) {
            let healed = case.healed.map(|count| format!(" ({})", counted(count, "repair")));
            outln!("  {:<9} {}{}", case.status, case.name, healed.unwrap_or_default());
            for line in self.healing_lines(case).into_iter().chain(self.failure_lines(case)) {
                outln!("            {line}");
            }
            for line in case.cleanup.iter().flat_map(cleanup_lines) {
                outln!("            {line}");
            }
        }
        for line in warning_summary(report) {
            outln!("  {:<9} {line}", "warning");
        }
        if report.status != Status::Passed {
            outln!("The run ended as {}. {}", report.status, self.report.reason());
        }
        if let Some(time) = report.may_act_until {
            outln!("Its runner has not confirmed that it stopped, and may still be acting until {time}.");
        }
        outln!("Report: {}", report.links.url);
    }
}

impl<T> AtStep<T> {
    fn place(&self) -> String {
        match &self.flow {
            Some(InFlow { path, flow, .. }) => format!("{path} (in the flow \"{}\")", flow.name),
            None => self.step.to_string(),
        }
    }

    fn at(case: &CaseView, step: &StepView, what: T) -> Self {
        let (case_id, sentence) = (case.case_id.clone(), step.sentence.clone());
        Self {
            case_id,
            position: case.position,
            step: step.step,
            flow: step.flow.clone(),
            sentence,
            section: step.section,
            what,
        }
    }
}

impl AtStep<Failure> {
    fn lines(&self, reason: Option<String>) -> Vec<String> {
        let values = [("Expected", &self.what.expected), ("Actual", &self.what.actual)]
            .map(|(title, value)| Some(format!("{title}: {}", value.as_ref()?)));
        [Some(format!("Step {}: {}", self.place(), self.sentence)), reason]
            .into_iter()
            .chain(values)
            .flatten()
            .chain(self.what.diagnostics.iter().flat_map(|diagnostics| diagnostic_lines(diagnostics)))
            .collect()
    }
}

/// The snapshot is left to the report and to the JSON.
fn diagnostic_lines(diagnostics: &Diagnostics) -> Vec<String> {
    let lists = [
        ("Exception", diagnostics.exceptions.iter().map(ToString::to_string).collect()),
        ("Failed request", diagnostics.request_lines()),
        ("Error notice", diagnostics.error_notices.clone()),
        ("Invalid field", diagnostics.field_lines()),
    ];
    lists.iter().flat_map(|(title, lines)| lines.iter().map(move |line| format!("{title}: {line}"))).collect()
}

/// Nothing for a clean-up that went well.
pub(super) fn cleanup_lines(cleanup: &CleanupView) -> Vec<String> {
    let heading = (!cleanup.writes.is_empty()).then(|| "These writes may not have been undone:".to_owned());
    let writes = cleanup.writes.iter().map(|write| format!("  {write}"));
    cleanup.reason.iter().cloned().chain(heading).chain(writes).collect()
}

fn warning_summary(report: &ReportView) -> Vec<String> {
    let unlisted = report.warning_count.saturating_sub(report.warnings.len());
    let lines = report.warnings.iter().map(|warning| {
        let repeats = if warning.times > 1 { format!(" ({} times)", warning.times) } else { String::new() };
        let step = warning.path.clone().unwrap_or_else(|| warning.step.to_string());
        format!("{}, step {step}: {}{repeats}", warning.case_name, warning.message)
    });
    lines.chain((unlisted > 0).then(|| format!("{unlisted} more in the report"))).collect()
}

pub fn worst(runs: &[Run]) -> Outcome {
    runs.iter().map(Run::outcome).max().unwrap_or(Outcome::Passed)
}

#[cfg(test)]
pub(super) mod tests {
    use serde_json::{Value, json};

    use super::*;

    pub fn case(name: &str, status: &str) -> Value {
        json!({"position": 1, "case_id": "case_1", "name": name, "revision": 1, "status": status})
    }

    pub fn report(status: &str, cases: &[Value]) -> ReportView {
        let report = json!({
            "status": status, "cases": cases, "healed": 0, "warning_count": 0, "warnings": [], "counts": {},
            "url": "", "console_url": "",
        });
        serde_json::from_value(report).unwrap()
    }

    #[tokio::test]
    async fn a_passing_run_keeps_every_warning_and_sums_up_those_that_its_report_lists() {
        let listed = json!({
            "case_id": "case_1", "case_name": "Pay", "position": 1, "step": 2, "times": 3,
            "kind": "exception", "message": "TypeError: a is null",
        });
        let step = json!({
            "step": 2, "sentence": "Click", "index": 1, "status": "passed", "duration_ms": 1, "url": "",
            "warnings": [{"kind": listed["kind"], "message": listed["message"]}],
        });
        let get = async |path: &str| {
            let mut case = case("Pay", "passed");
            if path.ends_with("detail=true") {
                case["steps"] = json!([step]);
            }
            let warnings = serde_json::from_value(json!([listed]))?;
            Ok(ReportView { warning_count: 12, warnings, ..report("passed", &[case]) })
        };
        let run = Run::read(&"run_1".into(), "Pay".into(), get).await.unwrap();
        let report = run.report.complete().unwrap();
        assert_eq!(
            warning_summary(report),
            ["Pay, step 2: TypeError: a is null (3 times)", "11 more in the report"]
        );
        assert_eq!(run.warning_lines(&report.cases[0]), ["Warning at step 2: TypeError: a is null"]);
        assert_eq!(json!(run)["warnings"][0]["kind"], "exception");
    }
}
