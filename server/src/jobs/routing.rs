//! Which runner may take a new job.

use cuecast_protocol::RunnerId;

use super::Submission;
use super::store::runners::Runner;
use crate::{Error, Result};

const WHAT_TO_CHECK: &str = "Check that `cuecast runner` is running, or that Chrome is open with the CueCast extension \
    enabled; that it is paired with this server's URL; and that its runner token is valid, belongs to this \
    organisation and reaches this project. Then try again.";
const MAX_LISTED: usize = 20;

/// The runner to pin the job to, or `None` if any may take it.
pub(super) fn choose(
    runners: &[Runner],
    job: &Submission,
    default: Option<&RunnerId>,
) -> Result<Option<RunnerId>> {
    let serves_project =
        |runner: &&Runner| runner.project_ids.as_ref().is_none_or(|range| range.0.contains(&job.project));
    let able: Vec<_> = runners.iter().filter(serves_project).filter(|runner| runner.online).collect();
    if able.is_empty() {
        return Err(Error::Conflict(
            format!("No runner is online for this project, so nothing was started. {WHAT_TO_CHECK}").into(),
        ));
    }
    let choices = || {
        let listed = able.iter().take(MAX_LISTED).map(|runner| format!("{} ({})", runner.id, runner.name));
        listed.collect::<Vec<_>>().join(", ")
    };
    let Some(wanted) = job.runner.as_ref().or(default) else {
        return match able[..] {
            _ if !job.on_loopback => Ok(None),
            // Pinned, so that a runner on another machine cannot come online and take it.
            [only] => Ok(Some(only.id.clone())),
            _ => Err(Error::Conflict(format!(
                "The job runs on a loopback address, which is a different app on each machine, and several runners \
                 could take it. Pass runner_id, or give the token a default runner: {}",
                choices()
            ).into())),
        };
    };
    let problem = match runners.iter().find(|runner| runner.id == *wanted) {
        None => "is not registered in this organisation",
        Some(runner) if !serves_project(&runner) => "is limited to other projects",
        Some(runner) if !runner.online => "is offline",
        Some(runner) => return Ok(Some(runner.id.clone())),
    };
    let who = if job.runner.is_some() { "That runner" } else { "The token's default runner" };
    Err(Error::Conflict(
        format!("{who} {problem}, so nothing was started. Pass one of these as runner_id: {}", choices())
            .into(),
    ))
}
