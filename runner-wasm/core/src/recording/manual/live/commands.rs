//! The side panel's commands to an open recording.

use cuecast_protocol::manual::{AllowOrigin, Workspace};
use cuecast_protocol::text;

use super::{Ending, Recorder};
use crate::host::Host;
use crate::recording::manual::api::{Call, Command, PickPurpose, Problem, Saved};
use crate::recording::manual::controller::Panel;
use crate::recording::manual::saving::SaveRequest;

impl<H: Host + Panel> Recorder<'_, H> {
    pub(super) async fn obey(&self, command: Command) -> Result<Option<Ending>, Problem> {
        // What the user did before they turned to the panel comes first.
        self.sync_probes().await;
        self.flush_debugger().await;
        self.take_events(0).await;
        match command {
            Command::Refresh => self
                .controller
                .read_workspace(None)
                .await
                .map(|workspace| self.adopt(&workspace))
                .unwrap_or_default(),
            Command::Start { .. } | Command::Verify { .. } => return Err(Problem::Busy),
            Command::AllowOrigin => self.allow_origin().await?,
            Command::Pause => self.pause(),
            Command::Resume => self.resume().await?,
            Command::DeleteStep { step } if !self.draft.borrow().retargets() => {
                self.draft.borrow_mut().delete(step)?
            }
            Command::DeleteStep { .. } => {}
            Command::MarkSecret { step } => {
                self.draft.borrow_mut().mark_secret(step);
                self.screenshots.borrow_mut().invalidate(self.page.host.now());
            }
            Command::SetOptional { step, optional } => self.draft.borrow_mut().set_optional(step, optional),
            Command::SetSection { step, section } => self.draft.borrow_mut().set_section(step, section),
            Command::SetSoft { step, soft } => self.draft.borrow_mut().set_soft(step, soft),
            Command::Vary { step, variation } => self.draft.borrow_mut().vary(step, variation),
            Command::AnswerTie { step, source, follows } => {
                self.draft.borrow_mut().answer_tie(step, source, follows)
            }
            Command::UseSeed { step, seed } => self.draft.borrow_mut().use_seed(step, &seed)?,
            Command::SupplySecrets { values } => self.draft.borrow_mut().supply_secrets(values),
            Command::Pick { purpose } => self.begin_picking(purpose),
            Command::CancelPick => drop((self.picking.take(), self.pick.take())),
            Command::PickParent => self.pick_parent().await,
            Command::CheckRequest { step, request } => self.draft.borrow_mut().check_request(step, request),
            Command::AddCheck { check, value } => {
                self.add_check(check, value.as_ref().map_or("", |value| value.expose())).await?
            }
            Command::CheckDownload(check) => self.add_download_check(check)?,
            Command::DismissDownload => drop(self.download_offer.take()),
            Command::AddCapture { variable, pattern } => {
                self.add_capture(variable.trim().to_owned(), pattern)?
            }
            Command::Save { name, project, group, without_assertion } => {
                self.name(name, project, group);
                return self.save(without_assertion).await.map(|saved| Some(Ending::Saved(saved)));
            }
            Command::Call(call) if call.runs => return self.run_call(&call).await.map(Some),
            Command::Call(call) => self.add_call(&call)?,
            Command::Discard => return Ok(Some(Ending::Discarded)),
        }
        self.refresh_values();
        self.sync_probes().await;
        Ok(None)
    }

    /// Another admin may have changed the project's origins meanwhile.
    fn adopt(&self, workspace: &Workspace) {
        let mut draft = self.draft.borrow_mut();
        if let Some(project) =
            workspace.projects.iter().find(|project| project.id == draft.destination.project)
        {
            self.page.tabs.policy.borrow_mut().set_allowed(&project.allowed_origins);
            draft.allowed_origins = project.allowed_origins.clone();
        }
    }

    async fn allow_origin(&self) -> Result<(), Problem> {
        let Some(Problem::OriginNotAllowed { origin, .. }) = self.problem() else { return Ok(()) };
        let allowance = AllowOrigin { project: self.draft.borrow().destination.project.clone(), origin };
        // What the user did there while it was not allowed is in no step, and must not count as the last one's.
        self.timeline.borrow_mut().begin(self.page.host.now(), None);
        self.adopt(&self.controller.read_workspace(Some(&allowance)).await?);
        self.frame_problem.take();
        let held_up = self.departure.borrow_mut().take_if(|last| last.step.is_none());
        if let Some(departure) = held_up {
            self.go_to(self.page.host.now(), departure.url);
        }
        self.screenshots.borrow_mut().invalidate(self.page.host.now());
        Ok(())
    }

    fn add_call(&self, call: &Call) -> Result<(), Problem> {
        let action = self.controller.call_action(&self.draft.borrow(), call)?;
        self.draft.borrow_mut().generate_inputs(&self.page, &action)?;
        self.pause();
        let mut draft = self.draft.borrow_mut();
        draft.add_call(action, Default::default());
        draft.awaits_flow = true;
        Ok(())
    }

    async fn run_call(&self, call: &Call) -> Result<Ending, Problem> {
        self.draft.borrow().ensure_secrets()?;
        let action = self.controller.call_action(&self.draft.borrow(), call)?;
        let (request, calling) = self.draft.borrow_mut().prepare_call(&self.page, &call.flow, action)?;
        self.follow_last_step().await;
        self.take_awaited_screenshot().await;
        self.controller.request_call(&request).await?;
        self.pause();
        self.mark_changed();
        self.publish().await;
        Ok(Ending::Calling(Box::new(calling)))
    }

    fn pause(&self) {
        let mut draft = self.draft.borrow_mut();
        draft.paused = true;
        draft.gestures.close();
        self.timeline.borrow_mut().begin(self.page.host.now(), None);
    }

    async fn resume(&self) -> Result<(), Problem> {
        let (was_closed, last_page, incognito) = {
            let draft = self.draft.borrow();
            // The page may show any of them, and they can be masked only while they are known.
            draft.ensure_secrets()?;
            if draft.has_lost_job_secrets {
                return Err(Problem::JobSecretsLost);
            }
            (draft.tabs.is_empty(), draft.last_page.clone(), draft.incognito)
        };
        if let Some((url, _)) = last_page.filter(|_| was_closed) {
            let tab = self.page.host.open_tab(&url, incognito).await;
            let tab = tab
                .map_err(|error| Problem::Refused { message: text!("panel-page-unopened", cause = error) })?;
            self.draft.borrow_mut().tabs.push(tab);
        }
        let (was_paused, follows_flow) = {
            let mut draft = self.draft.borrow_mut();
            draft.detached = false;
            (std::mem::take(&mut draft.paused), std::mem::take(&mut draft.awaits_flow))
        };
        if was_paused {
            self.connect(|(url, _), top| was_closed || (*url != top.url && !follows_flow)).await;
        }
        Ok(())
    }

    fn begin_picking(&self, purpose: PickPurpose) {
        let draft = self.draft.borrow();
        let is_possible = !draft.tabs.is_empty() && draft.retargets() == (purpose == PickPurpose::Retarget);
        self.picking.set(is_possible.then_some(purpose));
        self.pick.take();
    }

    fn name(&self, name: String, project: Option<String>, group: Option<String>) {
        let destination = &mut self.draft.borrow_mut().destination;
        if destination.rerecording.is_none() {
            if let Some(other) = project.filter(|project| *project != destination.project) {
                (destination.project, destination.environment) = (other, None);
            }
            (destination.name, destination.group) = (name, group);
        }
    }

    async fn save(&self, without_assertion: bool) -> Result<Saved, Problem> {
        self.follow_last_step().await;
        self.take_awaited_screenshot().await;
        let request = SaveRequest::of(&self.draft.borrow(), without_assertion)?;
        self.is_saving.set(true);
        self.mark_changed();
        self.publish().await;
        let saved = request.send(self.controller.host).await;
        self.is_saving.set(false);
        saved
    }
}
