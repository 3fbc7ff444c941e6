//! What a step carries because of its place among the others, or of what it does, which an edit has to keep true.

use std::mem::discriminant;

use cuecast_protocol::{Action, Effects, Step};

use super::diff::{Line, compare};
use crate::cases::Script;

/// Call it on every edit of a case's steps.
pub(crate) fn mend_flow(old: &Script, new: &mut Script) {
    // What the start URL set off stays with whichever step is first, unless the case now starts elsewhere.
    new.steps.iter_mut().for_each(|step| step.effects.set_opening(Effects::default()));
    if let Some((was, is)) = old.steps.first().zip(new.steps.first_mut())
        && old.start_url == new.start_url
    {
        is.effects.set_opening(was.effects.opening());
    }
    mark_cut_off(&old.steps, &mut new.steps);
}

/// Without what a step carries because of its place.
pub(crate) fn own_effects(effects: &Effects) -> Effects {
    let mut own = Effects { cut_off: false, ..effects.clone() };
    own.set_opening(Effects::default());
    own
}

/// A step that was edited to do something else learns how that turns out from its next passing run. Steps have no
/// ids, so an edited one is known by holding an outcome that only steps which do something else had.
pub(crate) fn forget_edited_outcomes(old: &[Step], new: &mut [Step]) {
    for step in new.iter_mut().filter(|step| step.effects.outcome.is_some()) {
        let mut holders = old.iter().filter(|was| was.effects.outcome == step.effects.outcome).peekable();
        if holders.peek().is_some() && !holders.any(|was| does_the_same(was, step)) {
            step.effects.outcome = None;
            step.effects.requests.clear();
        }
    }
}

/// Whatever it types, chooses or uploads.
fn does_the_same(old: &Step, new: &Step) -> bool {
    let accepts_dialog = |step: &Step| step.dialog.as_ref().map(|dialog| dialog.accept);
    let is_same_input = match &old.action {
        Action::Navigate { .. } | Action::Press { .. } => old.action == new.action,
        action => {
            discriminant(action) == discriminant(&new.action) && action.targets() == new.action.targets()
        }
    };
    is_same_input && accepts_dialog(old) == accepts_dialog(new)
}

/// Marks each recorded step that no longer follows the step that led to its page: where the tab is instead, there may
/// be a look-alike of its element. An address that a person put before it is taken at their word.
fn mark_cut_off(old: &[Step], new: &mut [Step]) {
    let old_leads: Vec<_> = (0..old.len()).map(|index| leads_away(&old[index..])).collect();
    let mut leader = None;
    let mut is_sent_there = false;
    for line in compare(old, new) {
        match line {
            Line::Same(was, is) | Line::Moved(was, is) | Line::Changed(was, is) => {
                let step = &mut new[is];
                let was_parted = leader != old_leads[..was].iter().rposition(|&leads| leads);
                step.effects.cut_off |= was_parted && !is_sent_there && !step.context.url.is_empty();
                if old_leads[was] {
                    (leader, is_sent_there) = (Some(was), false);
                }
            }
            Line::Added(is) => is_sent_there |= matches!(new[is].action, Action::Navigate { .. }),
            Line::Removed(_) => {}
        }
    }
}

/// Of the first of `steps`. One that was given another element has lost its effects, but the next one's page tells.
fn leads_away(steps: &[Step]) -> bool {
    let (step, later) = (&steps[0], &steps[1..]);
    let next = later.iter().find(|next| !next.context.url.is_empty());
    let next = next.filter(|next| !matches!(next.action, Action::Navigate { .. }));
    step.effects.moves()
        || matches!(step.action, Action::Navigate { .. })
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
                json!({"action": "click", "target": target, "context": {"url": format!("/{}", page.unwrap())},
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
            let marked = edited.chars().zip(&new).filter(|(_, step)| step.effects.cut_off);
            assert_eq!(marked.map(|(letter, _)| letter).collect::<String>(), cut_off, "{edited}");
        }
    }
}
