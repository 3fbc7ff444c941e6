//! The replay that the side panel asks for, to verify a case that was just recorded.

use cuecast_protocol::Language;
use cuecast_protocol::manual::{Verification, Verify};

use super::{RunRequest, Runs};
use crate::Result;
use crate::accounts::{Caller, Scope};
use crate::cases::subject::Subject;
use crate::ids::TaskId;
use crate::tasks::TaskKind;

impl Runs {
    /// The caller is a browser's owner, so the run goes to that browser.
    pub(crate) async fn verify_case(
        &self,
        caller: &Caller,
        wish: Verify,
        language: Language,
    ) -> Result<Verification> {
        let request = RunRequest {
            idempotency_key: Some(wish.idempotency_key),
            incognito: wish.incognito,
            ..RunRequest::default()
        };
        let run = self.start_run(caller, &Subject::Case(wish.case_id), request).await?;
        self.verification(caller, &run.id, language).await
    }

    pub(crate) async fn verification(
        &self,
        caller: &Caller,
        run: &TaskId,
        language: Language,
    ) -> Result<Verification> {
        let task = self.tasks.task(caller, Scope::RunRead, TaskKind::Run, run).await?;
        let url = format!("{}runs/{run}", caller.server_url);
        let reason = task.reason.map(|reason| reason.say(language));
        Ok(Verification { run_id: run.to_string(), status: task.status.to_string(), reason, url })
    }
}
