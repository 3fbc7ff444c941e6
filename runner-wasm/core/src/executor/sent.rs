//! The check that the page has sent a request.

use cuecast_protocol::{Failure, FailureKind, Text, text};

use super::StepRun;
use crate::host::Host;
use crate::oracle::SentByPage;
use crate::page::AttemptError;

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn check_sent(
        &self,
        url: &str,
        method: Option<&str>,
        status: Option<u32>,
    ) -> Result<(), AttemptError> {
        let page = self.page;
        page.look().await;
        let mut sent = {
            let (oracle, activity) = (self.executor.judge.oracle(), page.activity());
            oracle.sent(&activity.observer.traffic, url, |url| page.is_allowed(url))
        };
        sent.retain(|each| method.is_none_or(|method| each.outcome.method == method));
        let mut faults: Vec<_> = sent.iter().map(|each| fault_of(each, status)).collect();
        if faults.iter().any(Option::is_none) {
            return Ok(());
        }
        let finding = faults.pop().flatten().unwrap_or_else(|| text!("found-not-sent"));
        Err(AttemptError::Retry(Failure::new(FailureKind::Assertion, finding)))
    }
}

fn fault_of(SentByPage { outcome, states_error }: &SentByPage, expected: Option<u32>) -> Option<Text> {
    match outcome.status {
        None => Some(text!("found-sent-unanswered", request = outcome)),
        Some(status) if expected.map_or(status >= 400, |expected| expected != u32::from(status)) => {
            Some(text!("found-sent-status", request = outcome, status = status))
        }
        Some(_) => states_error.then(|| text!("found-sent-error", request = outcome)),
    }
}
