//! Replays a job's cases in turn, after its login preparation, and reports a verdict and a footprint for each.

use std::collections::BTreeSet;

use cuecast_protocol::footprint::{BreakpointPlan, MappedScript};
use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{CaseJob, Failure, FailureKind, LoginPreparation, RunJob, Slot, Text, Verdict, text};
use futures::future::OptionFuture;

use super::{JobRun, LeaseClient};
use crate::coverage::{Coverage, Planner, footprint};
use crate::executor::Reporter;
use crate::host::{Host, Millis, alongside};
use crate::replay::replay_case;

impl<H: Host> Planner for LeaseClient<'_, H> {
    async fn plan(&self, script: &MappedScript) -> Result<BreakpointPlan, String> {
        self.post("breakpoints", script).await.map_err(|error| Text::from(error).to_string())
    }
}

impl<H: Host> JobRun<'_, H> {
    pub(super) async fn run_cases(&self, run: &RunJob) {
        let following = self.coverage.as_ref().map(|coverage| Box::pin(coverage.follow_scripts(self.client)));
        alongside(self.replay_all(run), OptionFuture::from(following)).await;
    }

    async fn replay_all(&self, run: &RunJob) {
        let login = self.prepare_login().await;
        let mut skip_reason = login.err().map(|failure| text!("failed-login", failure = failure.message));
        for (index, case) in run.cases.iter().enumerate() {
            let slot = Slot::Case(index as u32);
            let began_at = self.client.host.now();
            let stopped = self.executor.check_permit().err().map(|failure| failure.message);
            let verdict = match skip_reason.clone().or(stopped) {
                Some(reason) => Verdict::Skipped { reason },
                None => self.replay(case, Some(slot)).await,
            };
            if run.stop_on_failure && matches!(verdict, Verdict::Failed { .. }) {
                skip_reason = Some(text!("skipped-after-failure"));
            }
            self.report_verdict(slot, verdict, began_at);
        }
    }

    /// With no `slot`, nothing is reported.
    pub(super) async fn replay(&self, case: &CaseJob, slot: Option<Slot>) -> Verdict {
        let mut visited = BTreeSet::new();
        self.coverage.iter().for_each(Coverage::begin_case);
        let verdict = replay_case(self.executor, self.outbox, case, slot, &mut visited).await;
        let Some(slot) = slot else { return verdict };
        let code =
            self.coverage.as_ref().map(|coverage| coverage.end_case(self.executor.check_permit().is_ok()));
        let code = OptionFuture::from(code).await;
        if let Some(footprint) = footprint(&self.executor.page, verdict == Verdict::Passed, &visited, code) {
            self.outbox.report(Outcome::Footprint { slot, footprint: Box::new(footprint) });
        }
        verdict
    }

    fn report_verdict(&self, slot: Slot, verdict: Verdict, began_at: Millis) {
        let duration_ms = self.client.host.now().saturating_sub(began_at) as u32;
        self.outbox.report(Outcome::Case { slot, verdict, duration_ms });
    }

    pub(super) async fn prepare_login(&self) -> Result<(), Failure> {
        let Some(LoginPreparation { check, login }) = self.login.as_deref() else { return Ok(()) };
        let began_at = self.client.host.now();
        let is_app_saying_no = |verdict: &Verdict| matches!(verdict, Verdict::Failed { failure, .. } if !failure.kind.blames_the_runner());
        let verdict = match self.replay(check, None).await {
            Verdict::Passed => Verdict::Skipped { reason: text!("skipped-signed-in") },
            verdict if is_app_saying_no(&verdict) => match self.replay(login, Some(Slot::Login)).await {
                Verdict::Passed => still_signed_out(self.replay(check, None).await),
                failed => failed,
            },
            Verdict::Failed { failure, .. } => Verdict::Failed { step: None, failure },
            skipped => skipped,
        };
        self.report_verdict(Slot::Login, verdict.clone(), began_at);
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
