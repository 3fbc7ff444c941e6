//! Replays a job's cases in turn, after its login preparation, and reports a verdict and a footprint for each.

use std::collections::BTreeMap;

use cuecast_protocol::footprint::{BreakpointPlan, CodeUse, MappedScript};
use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{CaseJob, Failure, FailureKind, LoginPreparation, RunJob, Slot, Text, Verdict, text};
use futures::future::OptionFuture;

use super::logins::Logins;
use super::{JobRun, LeaseClient, items};
use crate::coverage::{Coverage, Planner, footprint};
use crate::executor::Reporter;
use crate::host::{Host, Millis, alongside};
use crate::replay::{Replayed, SetupValues, replay_case};

#[derive(Default)]
struct ItemResult {
    has_failed: bool,
    captured: BTreeMap<String, String>,
}

impl<H: Host> Planner for LeaseClient<'_, H> {
    async fn plan(&self, script: &MappedScript) -> Result<BreakpointPlan, String> {
        self.post("breakpoints", script).await.map_err(|error| Text::from(error).to_string())
    }
}

impl<H: Host> JobRun<'_, H> {
    pub(super) async fn run_cases(&self, run: RunJob) {
        let following = self.coverage.as_ref().map(|coverage| Box::pin(coverage.follow_scripts(self.client)));
        alongside(self.replay_all(run), OptionFuture::from(following)).await;
    }

    async fn replay_all(&self, run: RunJob) {
        let login = self.prepare_login().await;
        let mut skip_reason = login.err().map(|failure| text!("failed-login", failure = failure.message));
        let cleanup_start = items::count(&run.cases).saturating_sub(run.cleanup_slots);
        // If nothing runs, there is nothing to clean up.
        let never_began = skip_reason.clone().or(self.stop_reason());
        let (mut logins, mut setup_values) = (Logins::default(), SetupValues::default());
        for (index, mut case) in items::items(run.cases).enumerate() {
            let (is_setup, is_cleanup) = (index < run.setup_slots, index >= cleanup_start);
            let shares_values = (is_setup || is_cleanup) && case.signed_in_check.is_none();
            let lacking = if shares_values { setup_values.supply(&mut case) } else { None };
            if is_cleanup {
                let item = self.run_item(&case, index, never_began.clone().or(lacking), &mut logins);
                self.executor.during_cleanup(item).await;
                continue;
            }
            let ran = self.run_item(&case, index, skip_reason.clone().or(lacking), &mut logins).await;
            if shares_values {
                setup_values.keep(&case, &ran.captured);
            }
            if ran.has_failed && is_setup {
                skip_reason = Some(text!("skipped-after-setup"));
            } else if ran.has_failed && run.stop_on_failure {
                skip_reason = Some(text!("skipped-after-failure"));
            }
        }
    }

    /// A login that has failed is not tried again, which could lock its account.
    async fn run_item(
        &self,
        case: &CaseJob,
        index: usize,
        skip_reason: Option<Text>,
        logins: &mut Logins,
    ) -> ItemResult {
        let skip_reason = skip_reason.or(logins.failed.get(&case.setting).cloned()).or(self.stop_reason());
        let Some(check) = case.signed_in_check.as_deref().filter(|_| skip_reason.is_none()) else {
            return self.run_case(case, index, skip_reason).await;
        };
        let is_anothers = logins.is_anothers_session(case);
        let Err(failure) = self.sign_in(check, case, Slot::Case(index as u32), is_anothers).await else {
            logins.note_signed_in(case);
            return ItemResult::default();
        };
        logins.failed.insert(case.setting, text!("failed-login", failure = failure.message));
        ItemResult { has_failed: true, ..ItemResult::default() }
    }

    fn stop_reason(&self) -> Option<Text> {
        self.executor.check_permit().err().map(|failure| failure.message)
    }

    /// Its verdict is sent before its clean-up, which the runner may not live through.
    async fn run_case(&self, case: &CaseJob, index: usize, skip_reason: Option<Text>) -> ItemResult {
        let (slot, began_at) = (Slot::Case(index as u32), self.client.host.now());
        if let Some(reason) = skip_reason {
            self.report_verdict(slot, Verdict::Skipped { reason }, began_at);
            return ItemResult::default();
        }
        let replayed = Box::pin(self.replay_steps(case, Some(slot))).await;
        self.report_verdict(slot, replayed.verdict.clone(), began_at);
        let captured = replayed.captured();
        ItemResult { has_failed: replayed.finish().await != Verdict::Passed, captured }
    }

    /// With no `slot`, nothing is reported.
    pub(super) async fn replay(&self, case: &CaseJob, slot: Option<Slot>) -> Verdict {
        Box::pin(self.replay_steps(case, slot)).await.finish().await
    }

    async fn replay_steps<'c>(&'c self, case: &'c CaseJob, slot: Option<Slot>) -> Replayed<'c, H> {
        self.coverage.iter().for_each(Coverage::begin_case);
        let replayed = replay_case(self.executor, self.outbox, case, slot).await;
        let Some(slot) = slot else { return replayed };
        let code = self.coverage.as_ref().map(|coverage| self.code_used(coverage, &replayed));
        let (code, has_passed) = (OptionFuture::from(code).await, replayed.verdict == Verdict::Passed);
        if let Some(footprint) = footprint(&self.executor.page, has_passed, &replayed.visited(), code) {
            self.outbox.report(Outcome::Footprint { slot, footprint: Box::new(footprint) });
        }
        replayed
    }

    async fn code_used(&self, coverage: &Coverage<'_, H>, replayed: &Replayed<'_, H>) -> CodeUse {
        let may_wait = self.executor.check_permit().is_ok();
        let mut code = coverage.end_case(may_wait, replayed.failed_input()).await;
        if may_wait && code.sources.values().any(|source| !source.observable.is_empty()) {
            code.threw = replayed.lines_that_threw().await;
        }
        code
    }

    fn report_verdict(&self, slot: Slot, verdict: Verdict, began_at: Millis) {
        let duration_ms = self.client.host.now().saturating_sub(began_at) as u32;
        self.outbox.report(Outcome::Case { slot, verdict, duration_ms });
    }

    pub(super) async fn prepare_login(&self) -> Result<(), Failure> {
        let Some(LoginPreparation { check, login }) = self.login.as_deref() else { return Ok(()) };
        self.sign_in(check, login, Slot::Login, false).await
    }

    async fn sign_in(
        &self,
        check: &CaseJob,
        login: &CaseJob,
        slot: Slot,
        is_anothers: bool,
    ) -> Result<(), Failure> {
        let began_at = self.client.host.now();
        let is_app_saying_no = |verdict: &Verdict| matches!(verdict, Verdict::Failed { failure, .. } if !failure.kind.blames_the_runner());
        let verdict = match self.replay(check, None).await {
            Verdict::Passed if !is_anothers => Verdict::Skipped { reason: text!("skipped-signed-in") },
            verdict if verdict == Verdict::Passed || is_app_saying_no(&verdict) => {
                match self.replay(login, Some(slot)).await {
                    Verdict::Passed => still_signed_out(self.replay(check, None).await),
                    Verdict::Failed { step, mut failure }
                        if is_anothers && failure.kind != FailureKind::Stopped =>
                    {
                        failure.message = text!("failed-anothers-session", failure = failure.message);
                        Verdict::Failed { step, failure }
                    }
                    failed => failed,
                }
            }
            Verdict::Failed { failure, .. } => Verdict::Failed { step: None, failure },
            skipped => skipped,
        };
        self.report_verdict(slot, verdict.clone(), began_at);
        match verdict {
            Verdict::Failed { failure, .. } => Err(failure),
            _ => Ok(()),
        }
    }
}

fn still_signed_out(second_check: Verdict) -> Verdict {
    let Verdict::Failed { mut failure, .. } = second_check else { return second_check };
    if failure.kind != FailureKind::Stopped {
        failure.message = text!("failed-still-signed-out", failure = failure.message);
    }
    Verdict::Failed { step: None, failure }
}
