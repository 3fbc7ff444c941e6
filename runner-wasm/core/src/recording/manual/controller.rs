//! Handles the side panel's commands between recordings: starting one, and verifying the one that was saved.

use std::cell::RefCell;

use cuecast_protocol::Template;
use cuecast_protocol::manual::{AllowOrigin, Destination, Verification, Verify, Workspace};
use futures::FutureExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::api::{Command, Phase, Problem, Saved, View};
use super::live::Ending;
use super::{BrowserLock, Draft, HandoverEvent, live};
use crate::host::{CallError, Host, Memory, Millis, TabId, post, race};
use crate::urls::{self, OwnServer, Policy, origin_of};

const CALL_LIMIT: Millis = 8_000;
const VERIFICATION_PAUSE: Millis = 200;

/// The side panel, and the pairing that it shows.
#[allow(async_fn_in_trait, reason = "the runner has one thread, so its futures need not be Send")]
pub trait Panel {
    fn show(&self, view: &View);
    /// Dropping the future loses no command.
    async fn next_command(&self) -> Command;
    /// The server that the browser's user is signed in to.
    fn signed_in_server(&self) -> Option<String>;
}

pub(super) struct Controller<'a, H> {
    pub host: &'a H,
    pub browser_lock: &'a BrowserLock,
    pub workspace: RefCell<Option<Workspace>>,
    saved: RefCell<Option<Saved>>,
    shown: RefCell<Option<View>>,
}

/// What outlasts the worker.
#[derive(Default, Serialize, Deserialize)]
struct Stored<D> {
    workspace: Option<Workspace>,
    saved: Option<Saved>,
    draft: Option<D>,
}

/// A start that waits for its origin to be allowed.
struct HeldStart {
    tab: TabId,
    allowance: AllowOrigin,
}

/// Runs for as long as the worker does.
pub async fn serve<H: Host + Panel>(host: &H, browser_lock: &BrowserLock) {
    let stored = host.recall(Memory::Draft).await.and_then(|json| serde_json::from_str(&json).ok());
    let Stored { workspace, saved, mut draft } = stored.unwrap_or_else(Stored::<serde_json::Value>::default);
    if draft.is_none() {
        draft = host.recover_draft().await.map(|json| serde_json::from_str(&json).unwrap_or_default());
    }
    let (mut draft, mut problem) = match draft.map(Draft::from_stored) {
        Some(None) => (None, Some(Problem::UnreadableDraft)),
        draft => (draft.flatten(), None),
    };
    let controller = Controller {
        host,
        browser_lock,
        workspace: workspace.into(),
        saved: saved.into(),
        shown: RefCell::default(),
    };
    loop {
        let mut refusal = None;
        while let Some(open) = draft.take() {
            browser_lock.begin_recording();
            controller.saved.take();
            match Box::pin(live::record(&controller, open, refusal.take())).await {
                (_, Ending::Saved(saved)) => drop(controller.saved.replace(Some(saved))),
                (_, Ending::Discarded) => {}
                (open, Ending::Calling(calling)) => {
                    let (open, problem) = controller.await_call(open, *calling).await;
                    (draft, refusal) = (Some(open), problem);
                }
            }
        }
        if problem.is_none() {
            host.clear_draft_store().await;
        }
        controller.keep(None).await;
        browser_lock.end_recording();
        draft = Some(controller.wait_for_draft(problem.take()).await);
    }
}

impl From<CallError> for Problem {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Unreachable => Self::ServerUnreachable,
            CallError::Refused { status: 401, .. } => Self::SignIn,
            CallError::Refused { message, .. } => Self::Refused { message },
        }
    }
}

impl<H: Host + Panel> Controller<'_, H> {
    pub fn show(&self, phase: Phase, problem: Option<Problem>) {
        let projects = self.workspace.borrow().iter().flat_map(|each| each.projects.clone()).collect();
        let view = View { phase, problem, projects };
        if self.shown.borrow().as_ref() != Some(&view) {
            self.host.show(&view);
            self.shown.replace(Some(view));
        }
    }

    /// Takes the state as it is at this call.
    pub fn keep(&self, draft: Option<&Draft>) -> impl Future<Output = ()> + use<'_, H> {
        let stored =
            Stored { workspace: self.workspace.borrow().clone(), saved: self.saved.borrow().clone(), draft };
        let (host, json) = (self.host, serde_json::to_string(&stored).expect("drafts serialise"));
        let copy = draft.map(Draft::without_secrets);
        async move {
            if let Some(copy) = copy {
                host.preserve_draft(
                    &serde_json::to_string(&copy).expect("drafts serialise"),
                    &copy.blob_names(),
                )
                .await;
            }
            host.remember(Memory::Draft, Some(&json)).await
        }
    }

    pub async fn call<R: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<R, Problem> {
        self.host.signed_in_server().ok_or(Problem::SignIn)?;
        Ok(post(self.host, path, body, Some(CALL_LIMIT)).await?)
    }

    /// With an `allowance`, it adds that origin first.
    pub async fn read_workspace(&self, allowance: Option<&AllowOrigin>) -> Result<Workspace, Problem> {
        let workspace: Workspace = match allowance {
            Some(allowance) => self.call("/manual/origins", allowance).await?,
            None => self.call("/manual/workspace", &json!({})).await?,
        };
        self.workspace.replace(Some(workspace.clone()));
        Ok(workspace)
    }

    /// Why nothing can be recorded at `url`.
    pub fn origin_problem(&self, policy: &Policy, url: &str, in_frame: bool) -> Option<Problem> {
        let may_allow = self.workspace.borrow().as_ref().is_some_and(|workspace| workspace.may_allow_origins);
        policy.admit(url).err().map(|_| match origin_of(url) {
            None => Problem::NotAWebPage,
            Some(origin) if policy.is_own_server(&origin) => Problem::OwnConsole,
            Some(origin) => Problem::OriginNotAllowed { origin, may_allow, in_frame },
        })
    }

    async fn wait_for_draft(&self, mut problem: Option<Problem>) -> Draft {
        let browser_lock = self.browser_lock;
        let (mut held, mut is_preparing) = (None, false);
        loop {
            match browser_lock.take_handover() {
                Some(HandoverEvent::Ready(draft)) => return *draft,
                Some(HandoverEvent::Preparing) => (is_preparing, problem) = (true, None),
                Some(HandoverEvent::Failed(failure)) => (is_preparing, problem) = (false, Some(failure)),
                None => is_preparing &= browser_lock.has_job(),
            }
            let resting = self.saved.borrow().clone().map_or(Phase::Idle, Phase::Saved);
            self.show(if is_preparing { Phase::Preparing } else { resting }, problem.clone());
            let next = race(self.host.next_command().map(Some), browser_lock.changed().map(|()| None));
            match race(next, self.follow_verification().map(|()| None)).await {
                // Reading the projects again does not clear a problem that blocks the start.
                Some(Command::Refresh) => {
                    problem = self.read_workspace(None).await.err().or(problem.filter(is_lasting))
                }
                Some(Command::Discard) if is_preparing => self.browser_lock.stop_job(),
                Some(command) => match self.obey(command, &mut held).await {
                    Ok(Some(draft)) => return draft,
                    outcome => problem = outcome.err(),
                },
                None => continue,
            }
            self.keep(None).await;
        }
    }

    async fn obey(&self, command: Command, held: &mut Option<HeldStart>) -> Result<Option<Draft>, Problem> {
        match command {
            Command::Start { tab, project } => return self.start(TabId(tab), project, held).await.map(Some),
            Command::AllowOrigin => {
                let Some(HeldStart { tab, allowance }) = held else { return Ok(None) };
                self.read_workspace(Some(allowance)).await?;
                return self.start(*tab, Some(allowance.project.clone()), held).await.map(Some);
            }
            Command::Verify { incognito } => self.verify(incognito).await?,
            Command::Discard => drop(self.saved.take()),
            _ => {}
        }
        Ok(None)
    }

    async fn start(
        &self,
        tab: TabId,
        wanted: Option<String>,
        held: &mut Option<HeldStart>,
    ) -> Result<Draft, Problem> {
        *held = None;
        let workspace = self.read_workspace(None).await?;
        let server =
            OwnServer { url: self.host.signed_in_server().ok_or(Problem::SignIn)?, id: workspace.server_id };
        let url = self.host.top_frame(tab).await.map_err(|_| Problem::NotAWebPage)?.url;
        let origin_problem =
            |allowed: &[String]| self.origin_problem(&Policy::new(allowed, server.clone()), &url, false);
        let mut projects = workspace.projects;
        projects.retain(|project| wanted.as_ref().is_none_or(|id| *id == project.id));
        let allowing = projects.iter().find(|project| origin_problem(&project.allowed_origins).is_none());
        let project = allowing.or(projects.first()).ok_or(Problem::NoProject)?;
        if let Some(problem) = origin_problem(&project.allowed_origins) {
            if let Problem::OriginNotAllowed { origin, .. } = &problem {
                *held = Some(HeldStart {
                    tab,
                    allowance: AllowOrigin { project: project.id.clone(), origin: origin.clone() },
                });
            }
            return Err(problem);
        }
        if !self.browser_lock.is_free() {
            return Err(Problem::Busy);
        }
        let base_url = origin_of(&url).ok_or(Problem::NotAWebPage)?;
        let start_url = Template::literal(urls::relative(&base_url, &url));
        let destination = Destination { project: project.id.clone(), ..Destination::default() };
        let mut draft = Draft::new(self.host.random_id(), server, destination, base_url, start_url);
        (draft.allowed_origins, draft.tabs) = (project.allowed_origins.clone(), vec![tab]);
        Ok(draft)
    }

    async fn verify(&self, incognito: bool) -> Result<(), Problem> {
        let Some(saved) = self.saved.borrow().clone() else { return Ok(()) };
        // A second press, or a repeat after a lost reply, is the same run: the case changes real data.
        let last = saved.verification.as_ref().filter(|last| last.has_ended());
        if last.is_none() && saved.verification.is_some() {
            return Ok(());
        }
        let idempotency_key = format!(
            "verify {} {incognito} after {}",
            saved.draft,
            last.map_or("saving", |last| &last.run_id)
        );
        let verification = self
            .call("/manual/verify", &Verify { case_id: saved.case_id.clone(), incognito, idempotency_key })
            .await?;
        self.saved.replace(Some(Saved { verification: Some(verification), ..saved }));
        Ok(())
    }

    /// Returns when the run's status has changed, and so never if there is none under way.
    async fn follow_verification(&self) {
        let known = self.saved.borrow().as_ref().and_then(|saved| saved.verification.clone());
        let Some(known) = known.filter(|known| !known.has_ended()) else {
            return std::future::pending().await;
        };
        loop {
            self.host.sleep(VERIFICATION_PAUSE).await;
            let now = self.call::<Verification>(&format!("/manual/runs/{}", known.run_id), &json!({})).await;
            if let Some(now) = now.ok().filter(|now| *now != known) {
                self.saved.borrow_mut().iter_mut().for_each(|saved| saved.verification = Some(now.clone()));
                return self.keep(None).await;
            }
        }
    }
}

fn is_lasting(problem: &Problem) -> bool {
    matches!(
        problem,
        Problem::OriginNotAllowed { .. } | Problem::ReplayFailed { .. } | Problem::UnreadableDraft
    )
}
