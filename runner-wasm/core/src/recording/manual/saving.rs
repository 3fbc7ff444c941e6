//! Sends a draft to the server. The draft's id makes a second attempt the same case.

use cuecast_protocol::manual::{SaveDraft, SavedDraft};
use cuecast_protocol::{Action, MAX_STEPS, ScreenshotId, text};

use super::Draft;
use super::api::{EntryId, Problem, Saved};
use super::controller::Panel;
use super::draft::Secrecy;
use crate::host::{CallError, Host, Millis, post, retry_while, upload};

/// A server that is being restarted is back within this.
const PATIENCE: Millis = 10_000;

/// A draft as it stood when Save was pressed.
pub struct SaveRequest {
    id: String,
    server_url: String,
    pub(super) body: SaveDraft,
    ids: Vec<EntryId>,
    screenshots: Vec<ScreenshotId>,
    signed_in: bool,
}

/// The name under which a step's file is stored, in base64.
pub fn file_name(step: EntryId, index: usize) -> String {
    format!("file-{step}-{index}")
}

impl SaveRequest {
    pub fn of(draft: &Draft, without_assertion: bool) -> Result<Self, Problem> {
        draft.ensure_secrets()?;
        let (values, mut steps) = draft.finish();
        draft.drop_revealing_screenshots(&values, &mut steps);
        if let Some(index) = draft.apply_variations(&mut steps).iter().position(Option::is_some) {
            return Err(Problem::UndecidedTie { step: index + 1 });
        }
        if let Some((step, value)) =
            (1usize..).zip(&steps).find_map(|(at, step)| Some((at, values.flows_value_in(step)?)))
        {
            let reason = text!("flow-made-value", value = value);
            return Err(Problem::Refused {
                message: text!("flow-panel-made-value", step = step, reason = reason),
            });
        }
        let has_assertion = steps.iter().any(|step| matches!(step.action, Action::Assert { .. }));
        match steps.len() {
            0 => return Err(Problem::NoSteps),
            count if count > MAX_STEPS => return Err(Problem::TooManySteps { limit: MAX_STEPS as u32 }),
            _ if !has_assertion && !without_assertion && !draft.retargets() => {
                return Err(Problem::NoAssertion);
            }
            _ => {}
        }
        let body = SaveDraft {
            destination: draft.destination.clone(),
            base_url: draft.base_url.clone(),
            start_url: values.conceal(&draft.start_url).source().to_owned(),
            incognito: draft.incognito,
            opening: draft.masked_opening(&values),
            secrets: values.learnt_secrets(),
            steps,
        };
        Ok(Self {
            id: draft.id.clone(),
            server_url: draft.server.url.clone(),
            ids: draft.entries.iter().map(|entry| entry.id).collect(),
            screenshots: body
                .steps
                .iter()
                .filter_map(|step| Some(step.screenshot.as_ref()?.id.clone()))
                .collect(),
            signed_in: draft.entries.iter().any(|entry| entry.secrecy == Secrecy::Password),
            body,
        })
    }

    pub async fn send(mut self, host: &(impl Host + Panel)) -> Result<Saved, Problem> {
        // Its secrets go to no other server than the one that it was begun for.
        host.signed_in_server().filter(|url| *url == self.server_url).ok_or(Problem::SignIn)?;
        self.fetch_files(host).await?;
        let path = format!("/manual/drafts/{}", self.id);
        let SavedDraft { case_id, name, url } =
            persist(host, async || post(host, &path, &self.body, None).await).await?;
        for id in &self.screenshots {
            // Those of an edited case's own steps are on the server already.
            let Some(jpeg) = host.load_blob(id.as_str()).await else { continue };
            let path = format!("{path}/pictures/{id}");
            if persist(host, async || upload(host, &path, &jpeg).await).await == Err(CallError::Unreachable) {
                return Err(Problem::ServerUnreachable);
            }
        }
        Ok(Saved { draft: self.id, case_id, name, url, signed_in: self.signed_in, verification: None })
    }

    async fn fetch_files(&mut self, host: &impl Host) -> Result<(), Problem> {
        for (id, step) in self.ids.iter().zip(&mut self.body.steps) {
            let Action::Upload { files, .. } = &mut step.action else { continue };
            for (index, file) in files.iter_mut().enumerate() {
                let lost = || Problem::Refused { message: text!("panel-file-lost", name = &file.name) };
                file.base64 = host
                    .load_blob(&file_name(*id, index))
                    .await
                    .and_then(|bytes| String::from_utf8(bytes).ok())
                    .ok_or_else(lost)?;
            }
        }
        Ok(())
    }
}

async fn persist<R>(
    host: &impl Host,
    attempt: impl AsyncFn() -> Result<R, CallError>,
) -> Result<R, CallError> {
    let deadline = host.now() + PATIENCE;
    retry_while(host, |now| now < deadline, attempt).await
}
