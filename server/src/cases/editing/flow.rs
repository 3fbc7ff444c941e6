//! What an edit means for the recorded outcomes of steps, and for the steps that follow the edited one.

use cuecast_protocol::{Action, Step, StepKind, ValueKind};

/// A step that was edited to do something else learns how that turns out from its next passing run. One that was sent
/// without its id is held against each step that had its outcome.
pub(crate) fn forget_edited_outcomes(old: &[Step], new: &mut [Step]) {
    for step in new.iter_mut().filter(|step| step.effects.outcome.is_some()) {
        let origins = step.index_in(old).map_or(old, |was| &old[was..=was]);
        let mut holders = origins.iter().filter(|was| was.effects.outcome == step.effects.outcome).peekable();
        if holders.peek().is_some() && !holders.any(|was| does_the_same(was, step)) {
            step.effects.outcome = None;
            step.effects.requests.clear();
        }
    }
}

/// Whatever it types, chooses or uploads. An agent may give it another element, which must then turn out the same.
fn does_the_same(old: &Step, new: &Step) -> bool {
    let accepts_dialog = |step: &Step| step.dialog.as_ref().map(|dialog| dialog.accept);
    let mut old = old.clone();
    if new.awaits_evidence {
        old.action
            .targets_mut()
            .into_iter()
            .zip(new.action.targets())
            .for_each(|(was, is)| was.clone_from(is));
    }
    let is_same_input = match old.action.kind().spec().value {
        Some(ValueKind::Url | ValueKind::Key) => old.action == new.action,
        _ => old.action.kind() == new.action.kind() && old.action.targets() == new.action.targets(),
    };
    is_same_input && accepts_dialog(&old) == accepts_dialog(new)
}

/// Marks each recorded step that no longer follows the step that opened its page: where the tab is instead, there may
/// be a look-alike of its element. A step is not marked when the user has added a navigation before it.
pub(crate) fn mark_cut_off(old: &[Step], new: &mut [Step]) {
    let old_leads: Vec<_> = (0..old.len()).map(|index| leads_away(&old[index..])).collect();
    let (mut leader, mut follows_new_navigation) = (None, false);
    for step in new {
        let Some(was) = step.index_in(old) else {
            follows_new_navigation |= matches!(step.action.kind(), StepKind::Navigate | StepKind::Call);
            continue;
        };
        let has_lost_leader = leader != old_leads[..was].iter().rposition(|&leads| leads);
        step.cut_off |= has_lost_leader && !follows_new_navigation && !step.context.url.is_empty();
        if old_leads[was] {
            (leader, follows_new_navigation) = (Some(was), false);
        }
    }
}

/// Of the first of `steps`. One that was given another element has lost its effects, but the next one's page tells.
fn leads_away(steps: &[Step]) -> bool {
    let (step, later) = (&steps[0], &steps[1..]);
    let next = later.iter().find(|next| !next.context.url.is_empty());
    let next = next.filter(|next| !matches!(next.action, Action::Navigate { .. }));
    step.effects.moves()
        || matches!(step.action, Action::Navigate { .. } | Action::Call { .. })
        || !step.context.url.is_empty() && next.is_some_and(|next| next.context.url != step.context.url)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `A` leads from the first page to the second, and `B` from there to the third. `+` and `!` are added by hand.
    fn step(letter: char) -> Step {
        let target = json!({"query": {"selector": {"css": letter}}});
        let written = match letter {
            '+' => json!({"action": "hover", "target": target}),
            '!' => json!({"action": "navigate", "url": "/two"}),
            _ => {
                let page = ["aA", "bcB", "d"].iter().position(|page| page.contains(letter));
                json!({"id": letter, "action": "click", "target": target, "context": {"url": format!("/{}", page.unwrap())},
                    "effects": {"navigates": letter.is_uppercase()}})
            }
        };
        serde_json::from_value(written).unwrap()
    }

    #[test]
    fn a_step_is_cut_off_when_another_step_leads_to_it_than_before() {
        let old: Vec<_> = "aAbcBd".chars().map(step).collect();
        for (edited, cut_off) in [
            ("abcBd", "bcB"),
            ("aAbcd", "d"),
            ("abAcBd", "b"),
            ("AabcBd", "a"),
            ("a+bcBd", "bcB"),
            ("a!bcBd", ""),
            ("AcbB+d", ""),
            ("aAbcBd", ""),
        ] {
            let mut new: Vec<_> = edited.chars().map(step).collect();
            mark_cut_off(&old, &mut new);
            let marked = edited.chars().zip(&new).filter(|(_, step)| step.cut_off);
            assert_eq!(marked.map(|(letter, _)| letter).collect::<String>(), cut_off, "{edited}");
        }
    }
}
