//! A check that a step sends a request, made from one that the recording saw it send.

use cuecast_protocol::{Action, Check, MASK, RequestOutcome, RequestRole, Step, Template};

use super::api::{EntryId, SeenRequest};
use super::draft::{Draft, Entry};

const MAX_OFFERED: usize = 5;

/// The step's own requests for data that were answered, writes first.
pub(super) fn checkable_requests(step: &Step) -> Vec<SeenRequest> {
    let is_checkable = |request: &&RequestOutcome| {
        matches!(request.role, RequestRole::Write | RequestRole::Read)
            && request.status.is_some()
            && !request.path.contains(MASK)
    };
    let mut requests: Vec<_> =
        step.effects.outcome.iter().flat_map(|outcome| &outcome.requests).filter(is_checkable).collect();
    requests.sort_by_key(|request| request.role != RequestRole::Write);
    let mut offered = Vec::new();
    for RequestOutcome { method, path, status, .. } in requests {
        let status = status.map(u32::from).filter(|status| *status >= 400);
        let request = SeenRequest { method: method.clone(), path: path.clone(), status };
        if offered.len() < MAX_OFFERED && !offered.contains(&request) {
            offered.push(request);
        }
    }
    offered
}

impl Draft {
    /// The check goes right after the step, since it looks only at what the last input sent.
    pub(super) fn check_request(&mut self, id: EntryId, SeenRequest { method, path, status }: SeenRequest) {
        let Some(index) = self.index_of(id).filter(|&index| index < self.cursor && !self.retargets()) else {
            return;
        };
        let check = Check::Sent { url: Template::literal(&path), method: Some(method), status };
        let (context, section) = (self.entries[index].step.context.clone(), self.entries[index].step.section);
        // After a step that changes page, the check is on a page that only the next step knows.
        let context = if self.entries[index].step.effects.moves() { Default::default() } else { context };
        let step = Step { context, section, ..Action::Assert { target: None, check }.into() };
        let entry = Entry::new(self.gestures.fresh_id(), step, "");
        self.gestures.close();
        self.insert(index + 1, entry);
    }
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::StepOutcome;

    use super::super::draft::tests::{draft_of, fill};
    use super::*;

    #[test]
    fn a_steps_answered_requests_are_offered_and_the_check_follows_that_step() {
        let request = |method: &str, path: &str, role, status| RequestOutcome {
            method: method.into(),
            path: path.into(),
            role,
            status,
            ..RequestOutcome::default()
        };
        let requests = vec![
            request("GET", "/orders", RequestRole::Read, Some(200)),
            request("GET", "/ping", RequestRole::Poll, Some(200)),
            request("GET", "/slow", RequestRole::Read, None),
            request("POST", "/orders/*", RequestRole::Write, Some(422)),
        ];
        let mut draft = draft_of([fill("a"), fill("b")]);
        draft.entries[0].step.effects.outcome =
            Some(Box::new(StepOutcome { requests, ..StepOutcome::default() }));
        let offered = checkable_requests(&draft.entries[0].step);
        assert_eq!(offered.iter().map(|each| &*each.path).collect::<Vec<_>>(), ["/orders/*", "/orders"]);

        draft.check_request(1, offered[0].clone());
        let check =
            Check::Sent { url: Template::new("/orders/*"), method: Some("POST".into()), status: Some(422) };
        assert_eq!(draft.entries[1].step.action, Action::Assert { target: None, check });
    }
}
