//! What came of a run.

use anyhow::Result;
use cuecast_protocol::{Failure, Repair, Warning};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Outcome;
use crate::terminal::{counted, outln};

#[derive(Clone, Serialize)]
pub struct Run {
    /// `None` if it did not start.
    pub run_id: Option<String>,
    pub name: String,
    /// The server's report, or else only a `status` and a `reason`.
    pub report: Value,
    pub healed_steps: Vec<AtStep<Healing>>,
    pub failed_steps: Vec<AtStep<Failure>>,
    pub warnings: Vec<AtStep<Warning>>,
}

/// A repair, a failure or a warning, with the step that it belongs to.
#[derive(Clone, Serialize)]
pub struct AtStep<T> {
    case_id: String,
    /// The case's place in the run.
    position: u32,
    step: u32,
    sentence: String,
    #[serde(flatten)]
    what: T,
}

#[derive(Clone, Serialize)]
pub struct Healing {
    old: String,
    new: String,
    reason: String,
}

#[derive(Deserialize)]
pub struct Case {
    /// 0 for login preparation.
    pub position: u32,
    pub case_id: String,
    pub name: String,
    pub status: String,
    pub reason: Option<String>,
    pub healed: Option<usize>,
    pub duration_ms: Option<u64>,
    steps: Option<Vec<Step>>,
}

#[derive(Deserialize)]
struct Step {
    step: u32,
    sentence: String,
    failure: Option<Failure>,
    #[serde(default)]
    repairs: Vec<Repair>,
    #[serde(default)]
    warnings: Vec<Warning>,
}

/// One of the first few different warnings, which the server's report lists.
#[derive(Deserialize)]
struct ListedWarning {
    case_name: String,
    step: u32,
    message: String,
    times: u32,
}

/// The login case, unless the browser was signed in already, and then the others.
fn cases_in(report: &Value) -> serde_json::Result<Vec<Case>> {
    let login = Some(&report["login"]).filter(|login| !login.is_null() && login["status"] != "skipped");
    login.into_iter().chain(report["cases"].as_array().into_iter().flatten()).map(Case::deserialize).collect()
}

fn warning_count(report: &Value) -> usize {
    report["warning_count"].as_u64().unwrap_or_default() as usize
}

impl Run {
    pub(super) async fn read(
        id: &str,
        name: String,
        get: impl AsyncFn(&str) -> Result<Value>,
    ) -> Result<Self> {
        let report = get(&format!("/runs/{id}/report")).await?;
        // Every step's result is much to fetch, and a plain pass has nothing to add.
        let is_plain = report["status"] == "passed" && report["healed"] == 0 && warning_count(&report) == 0;
        let detail =
            if is_plain { report.clone() } else { get(&format!("/runs/{id}/report?detail=true")).await? };
        Self::new(id, name, report, &detail)
    }

    pub(super) fn new(id: &str, name: String, report: Value, detail: &Value) -> Result<Self> {
        let mut run = Self {
            run_id: Some(id.into()),
            name,
            report,
            healed_steps: vec![],
            failed_steps: vec![],
            warnings: vec![],
        };
        for case in cases_in(detail)? {
            for step in case.steps.iter().flatten() {
                let healings = step.repairs.iter().map(|repair| Healing {
                    old: repair.old.to_string(),
                    new: repair.new.to_string(),
                    reason: repair.reason.clone(),
                });
                run.healed_steps.extend(healings.map(|healing| AtStep::at(&case, step, healing)));
                run.failed_steps.extend(step.failure.clone().map(|failure| AtStep::at(&case, step, failure)));
                run.warnings
                    .extend(step.warnings.iter().map(|warning| AtStep::at(&case, step, warning.clone())));
            }
        }
        Ok(run)
    }

    pub(super) fn unfinished(run_id: Option<String>, name: String, why: &anyhow::Error) -> Self {
        let report = json!({"status": "error", "reason": format!("{why:#}")});
        Self { run_id, name, report, healed_steps: vec![], failed_steps: vec![], warnings: vec![] }
    }

    pub fn outcome(&self) -> Outcome {
        match self.text("status") {
            "passed" => Outcome::Passed,
            "failed" => Outcome::Failed,
            _ => Outcome::Error,
        }
    }

    /// A field of the report, or nothing.
    pub(super) fn text(&self, field: &str) -> &str {
        self.report[field].as_str().unwrap_or_default()
    }

    pub(super) fn cases(&self) -> Vec<Case> {
        cases_in(&self.report).unwrap_or_default()
    }

    pub(super) fn healing_lines(&self, case: &Case) -> Vec<String> {
        let own = self.healed_steps.iter().filter(|entry| entry.position == case.position);
        own.map(|AtStep { step, what: Healing { old, new, reason }, .. }| {
            format!("Step {step} was healed: {old} is now {new}. {reason}")
        })
        .collect()
    }

    pub(super) fn warning_lines(&self, case: &Case) -> Vec<String> {
        let own = self.warnings.iter().filter(|entry| entry.position == case.position);
        own.map(|AtStep { step, what, .. }| format!("Warning at step {step}: {}", what.message)).collect()
    }

    /// How many different warnings there are.
    pub fn warning_count(&self) -> usize {
        warning_count(&self.report)
    }

    fn warning_summary(&self) -> Vec<String> {
        let listed = Vec::<ListedWarning>::deserialize(&self.report["warnings"]).unwrap_or_default();
        let unlisted = self.warning_count().saturating_sub(listed.len());
        let lines = listed.into_iter().map(|ListedWarning { case_name, step, message, times }| {
            let repeats = if times > 1 { format!(" ({times} times)") } else { String::new() };
            format!("{case_name}, step {step}: {message}{repeats}")
        });
        lines.chain((unlisted > 0).then(|| format!("{unlisted} more in the report"))).collect()
    }

    /// Where and why the case did not pass.
    pub(super) fn failure_lines(&self, case: &Case) -> Vec<String> {
        let failed = self.failed_steps.iter().find(|entry| entry.position == case.position);
        let place = failed.map(|entry| format!("Step {}: {}", entry.step, entry.sentence));
        let values = failed.into_iter().flat_map(|entry| {
            [("Expected", &entry.what.expected), ("Actual", &entry.what.actual)]
                .map(|(title, value)| Some(format!("{title}: {}", value.as_ref()?)))
        });
        [place, case.reason.clone()].into_iter().chain(values).flatten().collect()
    }

    pub fn print(&self) {
        println!();
        let is_notable = |case: &&Case| case.position > 0 || case.status != "passed" || case.healed.is_some();
        for case in self.cases().iter().filter(is_notable) {
            let healed = case.healed.map(|count| format!(" ({})", counted(count, "repair")));
            outln!("  {:<9} {}{}", case.status, case.name, healed.unwrap_or_default());
            for line in self.healing_lines(case).into_iter().chain(self.failure_lines(case)) {
                outln!("            {line}");
            }
        }
        for line in self.warning_summary() {
            outln!("  {:<9} {line}", "warning");
        }
        if self.report["cases"].is_null() {
            outln!("There is no result: {}", self.text("reason"));
        } else if self.outcome() != Outcome::Passed {
            outln!("The run ended as {}. {}", self.text("status"), self.text("reason"));
        }
        if let Some(time) = self.report["may_act_until"].as_str() {
            outln!("Its runner has not confirmed that it stopped, and may still be acting until {time}.");
        }
        if let Some(url) = self.report["url"].as_str() {
            outln!("Report: {url}");
        }
    }
}

impl<T> AtStep<T> {
    fn at(case: &Case, step: &Step, what: T) -> Self {
        let (case_id, sentence) = (case.case_id.clone(), step.sentence.clone());
        Self { case_id, position: case.position, step: step.step, sentence, what }
    }
}

pub fn worst(runs: &[Run]) -> Outcome {
    runs.iter().map(Run::outcome).max().unwrap_or(Outcome::Passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_passing_run_keeps_every_warning_and_sums_up_those_that_its_report_lists() {
        let warning = json!({"kind": "exception", "message": "TypeError: a is null"});
        let listed = json!({"case_name": "Pay", "step": 2, "message": warning["message"], "times": 3});
        let get = async |path: &str| {
            let mut case = json!({"position": 1, "case_id": "case_1", "name": "Pay", "status": "passed"});
            if path.ends_with("detail=true") {
                case["steps"] = json!([{"step": 2, "sentence": "Click", "warnings": [warning]}]);
            }
            Ok(
                json!({"status": "passed", "healed": 0, "warning_count": 12, "warnings": [listed], "cases": [case]}),
            )
        };
        let run = Run::read("run_1", "Pay".into(), get).await.unwrap();
        assert_eq!(
            run.warning_summary(),
            ["Pay, step 2: TypeError: a is null (3 times)", "11 more in the report"]
        );
        assert_eq!(run.warning_lines(&run.cases()[0]), ["Warning at step 2: TypeError: a is null"]);
        assert_eq!(json!(run)["warnings"][0]["kind"], "exception");
    }
}
