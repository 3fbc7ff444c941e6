//! Replays one call in the middle of a recording, on the page that the tab is on.

use std::collections::BTreeMap;

use cuecast_protocol::{Action, CaseJob, Effects, Expanded, Failure, text};

use super::results::Results;
use super::steps::CaseRun;
use crate::executor::{Executor, Reporter};
use crate::host::Host;

/// `call` begins with the call itself, which is to be the recording's step of this `number`. Its outputs are captured,
/// and nothing is reported.
pub async fn replay_call<H: Host>(
    executor: &Executor<'_, H>,
    reporter: &dyn Reporter,
    call: Expanded,
    number: u32,
) -> Result<(), Failure> {
    let Expanded { mut steps, secrets, rejected_repairs } = call;
    let nestings = steps.iter_mut().filter_map(|step| step.nesting.as_mut());
    nestings.filter_map(|nesting| nesting.path.first_mut()).for_each(|first| *first = number);
    let case = CaseJob {
        case_id: "".into(),
        base_url: executor.base_url.borrow().clone(),
        start_url: String::new(),
        incognito: false,
        opening: Effects::default(),
        steps,
        variables: BTreeMap::new(),
        secrets,
        rejected_repairs,
        rows: Vec::new(),
        setting: 0,
        signed_in_check: None,
    };
    let page = &executor.page;
    page.values.borrow_mut().add_flow_secrets(&case.secrets);
    executor.expect_steps(&case.steps).await;
    let run = CaseRun::new(
        executor,
        &case,
        Results::new(executor, reporter, None, &case.steps, Effects::default()),
    );
    let replayed = run.run_steps(0..case.steps.len()).await;
    executor.expect_steps(&[]).await;
    page.values.borrow_mut().leave_flows(&case.secrets);
    replayed.map_err(|(index, mut failure)| {
        if let (Some(index), Some(Action::Call { flow, .. })) =
            (index, case.steps.first().map(|it| &it.action))
        {
            let step = &case.steps[index];
            failure.message = text!(
                "flow-call-failed",
                flow = flow,
                step = step.number(index),
                sentence = &step.action,
                failure = failure.message
            );
        }
        failure
    })
}
