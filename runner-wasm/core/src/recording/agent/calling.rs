//! An agent's call of a flow: the flow's steps are replayed, and only the call is recorded.

use cuecast_protocol::{Action, Expanded, Failure, Step, Template, credential};

use super::Agent;
use crate::executor::Trace;
use crate::host::Host;
use crate::page::AttemptError;
use crate::values::Values;

impl<H: Host> Agent<'_, H> {
    pub(super) async fn call(
        &mut self,
        step: &Step,
        sensitive: bool,
        expanded: &Expanded,
    ) -> Result<(), Failure> {
        let (page, judge) = (self.page, &self.executor.judge);
        // The last step gets its final outcome before the flow acts.
        judge.judge(drop).await?;
        judge.take_reviews().iter().for_each(|review| self.steps.revise(review));
        let origin = page.top_frame().await.map_err(AttemptError::into_failure)?.origin;
        let context = page.context().await.unwrap_or_default();

        let (mut step, mut expanded) = (step.clone(), expanded.clone());
        let all_are_secret = sensitive && !inputs_of(&mut step).any(|(name, _)| credential::is_named(name));
        learn_secrets(&mut step, &origin, &mut page.values.borrow_mut(), |name| {
            all_are_secret || credential::is_named(name)
        });
        for (sent, own) in expanded.steps.iter_mut().take(1).flat_map(inputs_of).zip(inputs_of(&mut step)) {
            sent.1.clone_from(own.1);
        }
        (self.replay_call)(self.executor, self.reporter, expanded, self.steps.next_index() as u32 + 1)
            .await?;
        // The flow may have typed another input into a password's field.
        learn_secrets(&mut step, &origin, &mut page.values.borrow_mut(), |_| false);

        let mut trace = Trace::default();
        let screenshot = trace.take_screenshot(page).keep(page, self.reporter).await;
        self.steps.record(self.executor, &step, trace, screenshot, context);
        Ok(())
    }
}

fn inputs_of(step: &mut Step) -> impl Iterator<Item = (&String, &mut Template)> {
    let with = match &mut step.action {
        Action::Call { with, .. } => Some(with),
        _ => None,
    };
    with.into_iter().flatten()
}

/// Makes secrets of the inputs that `is_secret` names, and of those whose text is masked already.
fn learn_secrets(step: &mut Step, origin: &str, values: &mut Values, is_secret: impl Fn(&str) -> bool) {
    for (name, value) in inputs_of(step) {
        let has_secret = value.references().any(|reference| reference.secret().is_some());
        if !has_secret && (is_secret(name) || values.is_secret_again(value.source())) {
            *value = values.learn_secrets_in(value, origin);
        }
    }
}
