//! A report as JSON, for MCP and REST alike.

use std::collections::BTreeMap;
use std::fmt;

use cuecast_protocol::{
    Candidate, CaseId, Diagnostics, Effects, Failure, FailureKind, RequestOutcome, Section, StepResult,
    Verdict,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cleanup::CleanupView;
use super::folding::InFlow;
use super::links::ReportLinks;
use super::{CaseReport, Cause, Report, RunWarning};
use crate::Timestamp;
use crate::changes::{ChangedLines, Watch, WatchedView};
use crate::json::schema::Object;
use crate::status::{CleanupStatus, Status};
use crate::text::{Text, text};

pub(crate) const MAX_CANDIDATES: usize = 5;
const MAX_WARNINGS: usize = 10;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReportView {
    pub status: Status,
    pub reason: Option<String>,
    /// The run has ended, but its runner has not confirmed that it stopped, and may act until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_act_until: Option<Timestamp>,
    pub failure: Option<CauseView>,
    /// The worst status of the run's clean-ups. After `failed` or `not_run`, what it made may still be in the app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleanup: Option<CleanupStatus>,
    /// The number of repairs.
    pub healed: usize,
    /// The number of different warnings.
    pub warning_count: usize,
    /// The first ten. With `detail`, each step has all of its own.
    pub warnings: Vec<RunWarning>,
    pub duration_ms: Option<u64>,
    #[serde(flatten)]
    pub links: ReportLinks,
    /// How many cases have each status.
    pub counts: BTreeMap<String, usize>,
    /// `skipped` means that the browser was signed in already.
    pub login: Option<CaseView>,
    pub cases: Vec<CaseView>,
    /// What became of the changed lines that the run was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watched: Option<WatchedView>,
    /// The run replayed this proposal. Its case or flow shows the revision that it was made on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal_id: Option<crate::ids::ProposalId>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CauseView {
    /// That of its case in the run.
    pub position: u32,
    pub case_id: CaseId,
    /// Counted from 1.
    pub step: Option<u32>,
    /// Where in a flow, if that step is a call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<InFlow>,
    pub sentence: Option<String>,
    #[schemars(with = "String")]
    pub kind: FailureKind,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    #[schemars(with = "Vec<Object>")]
    pub candidates: Vec<Candidate>,
    #[serde(flatten)]
    pub diagnostics: Diagnostics,
    /// Where a diff is watched: its lines that ran in the failing step, or in the input before a failing check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_lines: Vec<ChangedLines>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CaseView {
    /// Counted from 1, after the login case.
    pub position: u32,
    pub case_id: CaseId,
    /// A row's name follows its case's, in brackets.
    pub name: String,
    pub revision: u32,
    /// Which of its case's rows it is, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u32>,
    /// It is login preparation. Among `cases`, it signs in for those after it, which have its environment.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub signs_in: bool,
    /// A run's status, `skipped`, or `unknown` if the run ended with no word of whether it ran.
    #[schemars(with = "String")]
    pub status: CaseStatus,
    /// Why it failed or was skipped.
    pub reason: Option<String>,
    /// For a case in its plan's set-up or clean-up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<Section>,
    /// The verdict on its clean-up, which `status` does not depend on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleanup: Option<CleanupView>,
    /// Each soft check that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub soft_failures: Vec<CauseView>,
    pub healed: Option<usize>,
    pub duration_ms: Option<u32>,
    /// With `detail`: the `requests` and `recorded_requests` of opening the start URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    pub opening: Option<RequestsView>,
    /// With `detail`: each reported step's result.
    #[schemars(with = "Option<Vec<Object>>")]
    pub steps: Option<Vec<StepView>>,
}

#[derive(Serialize, Deserialize)]
pub struct StepView {
    /// A flow's steps follow their call, and have its number.
    pub step: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<InFlow>,
    pub sentence: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<Section>,
    #[serde(flatten)]
    pub result: StepResult,
    #[serde(flatten)]
    pub requests: RequestsView,
}

/// A list is absent where no outcome is known, and empty where there was no request.
#[derive(Serialize, Deserialize)]
pub struct RequestsView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<Vec<RequestOutcome>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded_requests: Option<Vec<RequestOutcome>>,
    /// How many of both a reply had no room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests_left_out: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseStatus {
    Skipped,
    Unknown,
    #[serde(untagged)]
    Reached(Status),
}

impl fmt::Display for CaseStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

impl RequestsView {
    fn new(recorded: &Effects, observed: &Effects) -> Self {
        let list = |effects: &Effects| effects.outcome.as_ref().map(|outcome| outcome.requests.clone());
        Self { requests: list(observed), recorded_requests: list(recorded), requests_left_out: None }
    }
}

impl Report {
    pub fn view(&self, links: ReportLinks, detail: bool) -> ReportView {
        let cases: Vec<_> = self.cases.iter().map(|case| self.case_view(case, detail)).collect();
        let mut counts = BTreeMap::new();
        for case in cases.iter().filter(|case| !case.signs_in) {
            *counts.entry(case.status.to_string()).or_default() += 1;
        }
        ReportView {
            status: self.task.status,
            reason: self.task.reason.as_ref().map(Text::to_string),
            may_act_until: self.may_act_until,
            failure: self
                .cause()
                .map(|cause| CauseView { changed_lines: self.changed_lines(&cause), ..cause_view(cause) }),
            cleanup: self.cleanup(),
            healed: self.repairs(),
            warning_count: self.warnings.len(),
            warnings: self.warnings.iter().take(MAX_WARNINGS).map(in_english).collect(),
            duration_ms: self.duration_ms(),
            links,
            counts,
            login: self.login.as_ref().map(|login| self.case_view(login, detail)),
            cases,
            watched: self.watch.as_ref().map(Watch::view),
            proposal_id: self.task.proposal().cloned(),
        }
    }

    pub fn changed_lines(&self, Cause { case, failure, .. }: &Cause<'_>) -> Vec<ChangedLines> {
        let exceptions = failure.diagnostics.as_ref().map_or(&[][..], |it| &it.exceptions);
        self.watch.iter().flat_map(|watch| watch.at_failure(case.position, exceptions)).collect()
    }

    pub fn case_view(&self, case: &CaseReport, detail: bool) -> CaseView {
        let steps = case.steps.iter().filter_map(|step| {
            let mut result = step.result.clone()?;
            result.messages_mut().into_iter().for_each(|message| _ = message.flatten());
            let observed = std::mem::take(&mut result.observed);
            Some(StepView {
                step: step.case_step(),
                flow: step.in_flow(),
                sentence: step.step.action.to_string(),
                section: unless_main(step.step.section),
                result,
                requests: RequestsView::new(&step.step.effects, &observed),
            })
        });
        let soft_checks = case.steps.iter().filter(|step| step.step.soft).chain(&case.soft_failures);
        let soft_failures = soft_checks.filter_map(|step| {
            let failure = Failure { candidates: Vec::new(), diagnostics: None, ..step.failure()?.clone() };
            Some(cause_view(Cause { case, step: Some(step), failure }))
        });
        let is_unknown = self.is_unknown(case);
        CaseView {
            position: case.position,
            case_id: case.case_id.clone(),
            name: case.name.clone(),
            revision: self.task.options.0.shown_revision(case.revision),
            row: case.row,
            signs_in: case.is_login(),
            status: match self.status_of(case) {
                Some(status) => CaseStatus::Reached(status),
                None if is_unknown => CaseStatus::Unknown,
                None => CaseStatus::Skipped,
            },
            reason: match &case.verdict {
                Some(Verdict::Skipped { reason }) => Some(reason.to_string()),
                Some(Verdict::Failed { failure, .. }) => Some(failure.message.to_string()),
                _ => is_unknown.then(|| text!("report-case-unknown").to_string()),
            },
            section: unless_main(self.section_of(case)),
            cleanup: self.cleanup_view(case),
            soft_failures: soft_failures.collect(),
            healed: Some(case.repairs).filter(|&repairs| repairs > 0),
            duration_ms: case.duration_ms,
            opening: detail
                .then(|| case.openings())
                .map(|[recorded, observed]| RequestsView::new(&recorded, &observed))
                .filter(|opening| opening.requests.is_some() || opening.recorded_requests.is_some()),
            steps: detail.then(|| steps.collect()),
        }
    }
}

fn unless_main(section: Section) -> Option<Section> {
    (section != Section::Main).then_some(section)
}

fn in_english(warning: &RunWarning) -> RunWarning {
    RunWarning { message: warning.message.to_string().into(), ..warning.clone() }
}

fn cause_view(Cause { case, step, mut failure }: Cause<'_>) -> CauseView {
    failure.messages_mut().into_iter().for_each(|message| _ = message.flatten());
    let Failure { kind, message, expected, actual, mut candidates, diagnostics, opening: _ } = failure;
    candidates.truncate(MAX_CANDIDATES);
    let [expected, actual] = [expected, actual].map(|text| text.as_ref().map(Text::to_string));
    let flow = step.and_then(|step| step.in_flow());
    let (step, sentence) = step.map(|step| (step.case_step(), step.step.action.to_string())).unzip();
    CauseView {
        position: case.position,
        case_id: case.case_id.clone(),
        step,
        flow,
        sentence,
        kind,
        message: message.to_string(),
        expected,
        actual,
        candidates,
        diagnostics: diagnostics.map(|it| *it).unwrap_or_default(),
        changed_lines: Vec::new(),
    }
}
