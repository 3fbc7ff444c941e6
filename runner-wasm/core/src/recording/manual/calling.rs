//! Calling a flow from the side panel.
//!
//! A flow's secrets come only under a lease, and the runner acts only in a window that it opened. So the recording
//! waits while a job opens its page in a new window and replays the flow there, and then goes on in that window.

use std::collections::BTreeMap;

use cuecast_protocol::manual::{CallFlow, FlowCall};
use cuecast_protocol::template::{Reference, is_name};
use cuecast_protocol::{Action, MASK, Secret, Template, Text, text};
use futures::FutureExt;
use serde_json::Value;

use super::api::{Call, Command, Phase, Problem};
use super::controller::{Controller, Panel};
use super::{Draft, HandoverEvent};
use crate::host::{Host, race};
use crate::page::Page;

/// What the job that replays a call takes from the recording. None of it goes to the server.
pub struct PendingCall {
    pub key: String,
    pub url: String,
    /// They refer to nothing but `secrets`.
    pub with: BTreeMap<String, Template>,
    pub captures: BTreeMap<String, String>,
    pub secrets: Vec<Secret>,
    /// That of the step that it is to be.
    pub number: u32,
}

/// A call whose job is queued.
pub(super) struct Calling {
    action: Action,
    pending: PendingCall,
}

impl<H: Host + Panel> Controller<'_, H> {
    /// The call as the draft holds it, with its flow's name.
    pub(super) fn call_action(&self, draft: &Draft, call: &Call) -> Result<Action, Problem> {
        let workspace = self.workspace.borrow();
        let projects = workspace.iter().flat_map(|workspace| &workspace.projects);
        let mut flows = projects.filter(|it| it.id == draft.destination.project).flat_map(|it| &it.flows);
        let flow = flows.find(|flow| flow.id == call.flow);
        let flow = flow.ok_or_else(|| Problem::Refused { message: text!("flow-panel-gone") })?;
        if !call.captures.keys().all(|name| is_name(name)) {
            return Err(Problem::BadVariableName);
        }
        let values = draft.values();
        let written = |text: &str| Template::new(text).map_text(|part| values.generalise(part, &[]));
        let with = call.with.iter().map(|(name, value)| (name.clone(), written(value.expose())));
        Ok(Action::Call { flow: flow.name.clone(), with: with.collect(), captures: call.captures.clone() })
    }

    pub(super) async fn request_call(&self, request: &CallFlow) -> Result<(), Problem> {
        self.call::<Value>("/manual/calls", request).await.map(drop)
    }

    /// Waits for the job, and gives the draft to go on with.
    pub(super) async fn await_call(&self, mut draft: Draft, calling: Calling) -> (Draft, Option<Problem>) {
        let lock = self.browser_lock;
        lock.lend_for(calling.pending);
        self.show(Phase::Preparing, None);
        let mut has_begun = false;
        let problem = loop {
            match lock.take_handover() {
                Some(HandoverEvent::Preparing) => has_begun = true,
                Some(HandoverEvent::Ready(prepared)) => {
                    self.go_on_in(&mut draft, calling.action, *prepared).await;
                    return (draft, None);
                }
                Some(HandoverEvent::Failed(problem)) => break Some(problem),
                None if has_begun && !lock.has_job() => break None,
                None => {}
            }
            match race(self.host.next_command().map(Some), lock.changed().map(|()| None)).await {
                Some(Command::Discard) if has_begun => lock.stop_job(),
                Some(Command::Discard) => break None,
                _ => {}
            }
        };
        lock.withdraw_call();
        lock.until_free_is(true).await;
        lock.take_handover();
        (draft, problem)
    }

    async fn go_on_in(&self, draft: &mut Draft, action: Action, prepared: Draft) {
        let output = |name: &str| {
            Some((name.to_owned(), prepared.given.last_used(Reference::Variable(name))?.to_owned()))
        };
        let outputs = action.captured().into_iter().filter_map(output).collect();
        draft.add_call(action, outputs);
        draft.given.made_by_flows.extend(prepared.given.made_by_flows.iter().cloned());
        let known = draft.values();
        for secret in prepared.given.plain_secrets().iter().filter(|it| known.mask(it.expose()) != MASK) {
            draft.given.mask_too(secret.expose());
        }
        if let Some(&tab) = prepared.tabs.last()
            && let Ok(top) = self.host.top_frame(tab).await
        {
            draft.last_page = Some((top.url, top.document.id));
        }
        (draft.tabs, draft.paused, draft.detached) = (prepared.tabs, false, false);
    }
}

impl Draft {
    pub(super) fn add_call(&mut self, action: Action, outputs: BTreeMap<String, String>) {
        let url = self.last_page.as_ref().map(|(url, _)| url.clone()).unwrap_or_default();
        let id = self.add(action, &url);
        if let Some(entry) = self.entry(id) {
            entry.outputs = outputs;
        }
    }

    /// Later steps must find the same generated values.
    pub(super) fn generate_inputs<H: Host>(
        &mut self,
        page: &Page<'_, H>,
        call: &Action,
    ) -> Result<(), Problem> {
        let Action::Call { with, .. } = call else { return Ok(()) };
        self.given.today = page.host.today(None);
        let references = with.values().flat_map(Template::references);
        for reference in references.filter(|reference| matches!(reference, Reference::Generated(_))) {
            self.given
                .expand(&reference.into(), || page.entropy())
                .map_err(|failure| Problem::Refused { message: failure.message })?;
        }
        Ok(())
    }

    /// What someone who does a flow's steps by hand must type for the inputs that have generated values.
    pub(super) fn inputs_to_type(&self, call: &Action) -> Vec<Text> {
        let Action::Call { with, .. } = call else { return Vec::new() };
        let generated = |reference: Reference<'_>| match reference {
            Reference::Generated(_) => self.given.last_used(reference).map(Template::literal),
            _ => None,
        };
        let hint = |(name, written): (&String, &Template)| {
            let value = Some(written.substitute(generated)).filter(|value| value != written)?;
            Some(text!("flow-panel-type", name = name, value = value.to_string()))
        };
        with.iter().filter_map(hint).collect()
    }

    /// What to ask the server for, and what to keep for the job.
    pub(super) fn prepare_call<H: Host>(
        &mut self,
        page: &Page<'_, H>,
        flow: &str,
        action: Action,
    ) -> Result<(CallFlow, Calling), Problem> {
        let refusal = |message| Problem::Refused { message };
        let (Action::Call { with, captures, .. }, Some((url, _)), false) =
            (&action, &self.last_page, self.incognito)
        else {
            return Err(refusal(text!("flow-panel-cannot-run")));
        };
        let url = url.clone();
        self.generate_inputs(page, &action)?;
        let mut values = self.values();
        let expanded = values
            .expand_but_secrets(with, &|| page.entropy())
            .map_err(|failure| refusal(failure.message))?;
        let key = page.host.random_id();
        let request = CallFlow {
            project: self.destination.project.clone(),
            environment: self.destination.environment.clone(),
            base_url: self.base_url.clone(),
            call: FlowCall {
                key: key.clone(),
                flow: flow.into(),
                inputs: with.keys().cloned().collect(),
                outputs: captures.values().cloned().collect(),
            },
        };
        let pending = PendingCall {
            key,
            url,
            with: expanded,
            captures: captures.clone(),
            secrets: values.named_secrets().to_vec(),
            number: self.cursor as u32 + 1,
        };
        Ok((request, Calling { action, pending }))
    }
}
