//! Results as JUnit XML: a suite for each run, and a test for each case.

use std::time::Duration;

use anyhow::Result;
use cuecast_server::wire::{CaseStatus, CaseView, CleanupStatus, Status};
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::results::{cases_in, cleanup_lines};
use super::{Outcome, Reports, Run, worst};

const PRODUCT: &str = "CueCast";

pub fn xml(reports: &Reports) -> Result<String> {
    let project = reports.project.as_ref().map_or(PRODUCT, |project| &project.name);
    let mut report = Report::new(clean(project));
    report.add_test_suites(reports.runs.iter().map(|run| suite_of(project, run)));
    // The file must not look better than the exit code.
    let is_unexplained = reports.outcome == Outcome::Error && worst(&reports.runs) != Outcome::Error;
    let unproved = is_unexplained.then_some("Nothing was proved. See the command's output.");
    if let Some(reason) = reports.error.as_deref().or(unproved) {
        let mut suite = TestSuite::new(PRODUCT);
        suite.add_test_case(placeholder(project, PRODUCT, Status::Error, reason));
        report.add_test_suite(suite);
    }
    report.set_time(reports.runs.iter().filter_map(duration_of).sum());
    Ok(report.to_string()?)
}

fn duration_of(run: &Run) -> Option<Duration> {
    run.report.complete()?.duration_ms.map(Duration::from_millis)
}

fn suite_of(project: &str, run: &Run) -> TestSuite {
    let mut suite = TestSuite::new(clean(&run.name));
    suite.time = duration_of(run);
    suite.add_properties(run.run_id.iter().map(|id| Property::new("run_id", id.as_str())));
    if let Some(report) = run.report.complete() {
        suite.add_property(Property::new("report", &report.links.url));
        for case in cases_in(report) {
            suite.add_test_case(test_of(project, run, case, &report.links.url));
            suite.add_test_cases(test_of_cleanup(project, case));
        }
    }
    if run.outcome() != Outcome::Passed && suite.failures + suite.errors == 0 {
        suite.add_test_case(placeholder(project, &run.name, run.report.status(), run.report.reason()));
    }
    suite
}

fn test_of(project: &str, run: &Run, case: &CaseView, url: &str) -> TestCase {
    let mut status = status_of(case.status, case.reason.as_deref().unwrap_or(run.report.reason()));
    let (failure, healings) = (run.failure_lines(case), run.healing_lines(case));
    if !failure.is_empty() {
        status.set_description(lines(&failure));
    }
    let prefix = if case.signs_in { "Login preparation: " } else { "" };
    let mut test = TestCase::new(clean(&format!("{prefix}{}", case.name)), status);
    test.time = case.duration_ms.map(|millis| Duration::from_millis(millis.into()));
    test.set_classname(clean(project)).add_property(Property::new("case_id", case.case_id.as_str()));
    test.add_properties(case.row.map(|row| Property::new("row", row.to_string())));
    test.add_properties(case.healed.map(|count| Property::new("healed", count.to_string())));
    test.set_system_out(lines(&[healings, run.warning_lines(case), vec![format!("Report: {url}")]].concat()));
    test
}

/// A clean-up that went wrong is a test of its own, so that neither verdict hides the other.
fn test_of_cleanup(project: &str, case: &CaseView) -> Option<TestCase> {
    let cleanup = case.cleanup.as_ref().filter(|cleanup| cleanup.status.needs_attention())?;
    let status = if cleanup.status == CleanupStatus::Failed { Status::Failed } else { Status::Error };
    let name = format!("Clean-up: {}", case.name);
    let mut test = placeholder(project, &name, status, cleanup.reason.as_deref().unwrap_or_default());
    test.status.set_description(lines(&cleanup_lines(cleanup)));
    test.add_property(Property::new("case_id", case.case_id.as_str()));
    Some(test)
}

/// A test for what went wrong outside any case.
fn placeholder(project: &str, name: &str, status: Status, reason: &str) -> TestCase {
    let mut test = TestCase::new(clean(name), status_of(CaseStatus::Reached(status), reason));
    test.set_classname(clean(project));
    test
}

fn status_of(status: CaseStatus, reason: &str) -> TestCaseStatus {
    let mut result = match status {
        CaseStatus::Reached(Status::Passed) => return TestCaseStatus::success(),
        CaseStatus::Skipped => TestCaseStatus::skipped(),
        CaseStatus::Reached(Status::Failed) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    result.set_type(status.to_string()).set_message(clean(reason));
    result
}

fn lines(lines: &[String]) -> String {
    lines.iter().map(|line| clean(line)).collect::<Vec<_>>().join("\n")
}

/// XML cannot hold these even when escaped, and the writer would drop the text after an escape character.
fn clean(text: &str) -> String {
    text.replace(|each: char| each.is_control() || matches!(each, '\u{fffe}' | '\u{ffff}'), " ")
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;
    use serde_json::Value;

    use super::*;
    use crate::runs::results::RunReport;
    use crate::runs::results::tests::{case, report};

    fn written(status: &str, cases: &[Value], outcome: Result<Outcome>) -> String {
        let mut reports = Reports::begin(&Default::default()).unwrap();
        reports.runs.push(Run::new(
            Some("run_1".into()),
            "Nightly".into(),
            RunReport::Complete(report(status, cases).into()),
        ));
        reports.end(outcome).ok();
        xml(&reports).unwrap()
    }

    #[test]
    fn a_failure_an_error_and_a_skip_are_told_apart() {
        let cases = ["passed", "failed", "lost", "skipped"].map(|status| case("a", status));
        let xml = written("failed", &cases, Ok(Outcome::Failed));
        for count in [r#"tests="4""#, r#"failures="1""#, r#"errors="1""#, "<skipped", r#"type="lost""#] {
            assert!(xml.contains(count), "{count} in {xml}");
        }
    }

    #[test]
    fn a_clean_up_that_went_wrong_is_a_test_beside_its_case() {
        let cases = ["passed", "failed", "not_run"].map(|status| {
            let mut case = case("Pay", "passed");
            case["cleanup"] = serde_json::json!({"status": status, "writes": ["Step 1 sent POST /orders"]});
            case
        });
        let xml = written("failed", &cases, Ok(Outcome::Failed));
        for part in [r#"tests="5""#, r#"failures="1""#, r#"errors="1""#, "Clean-up: Pay", "sent POST /orders"]
        {
            assert!(xml.contains(part), "{part} in {xml}");
        }
    }

    #[test]
    fn a_name_stays_text() {
        let cases = [case("<b>\"茶\" & \u{1b}]x\0\u{ffff}]]> end", "passed")];
        let xml = written("passed", &cases, Ok(Outcome::Passed));
        assert!(xml.contains("&lt;b&gt;&quot;茶&quot; &amp;  ]x  ]]&gt; end"), "{xml}");
    }

    #[test]
    fn passing_cases_do_not_hide_that_nothing_was_proved() {
        let cases = [case("a", "passed")];
        for (status, outcome) in [
            ("timed_out", Ok(Outcome::Error)),
            ("passed", Ok(Outcome::Error)),
            ("passed", Err(anyhow!("stopped"))),
        ] {
            let xml = written(status, &cases, outcome);
            assert_eq!(xml.matches("<error ").count(), 1, "{xml}");
        }
    }
}
