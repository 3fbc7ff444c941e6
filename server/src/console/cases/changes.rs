//! What differs between two revisions.

use cuecast_protocol::{Action, Effects, Language, Section, Step, Template};
use maud::{Markup, html};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::frame::Frame;
use super::{calls, flows};
use crate::cases::store::revisions::Content;
use crate::console::{outcomes, ui};
use crate::text::{Reads, t};

/// Longer texts are shown whole, since comparing takes the square of their length at worst.
const MAX_COMPARED_WORDS: usize = 2000;

/// The numbers are indexes: the old one first.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Line {
    Same(usize, usize),
    Moved(usize, usize),
    Changed(usize, usize),
    Added(usize),
    Removed(usize),
}

/// Every step of both, in the new order, with each removed one where it was.
fn compare(old: &[Step], new: &[Step]) -> Vec<Line> {
    let [old_ids, new_ids] = [old, new].map(|steps| Vec::from_iter(steps.iter().map(|step| &step.id)));
    let mut lines = Vec::new();
    for hunk in capture_diff_slices(Algorithm::Myers, &old_ids, &new_ids) {
        lines.extend(hunk.old_range().filter(|&was| old[was].index_in(new).is_none()).map(Line::Removed));
        lines.extend(hunk.new_range().map(|is| match new[is].index_in(old) {
            None => Line::Added(is),
            Some(was) if old[was].content() != new[is].content() => Line::Changed(was, is),
            Some(was) if !matches!(hunk, DiffOp::Equal { .. }) => Line::Moved(was, is),
            Some(was) if old[was].effects != new[is].effects => Line::Changed(was, is),
            Some(was) => Line::Same(was, is),
        }));
    }
    lines
}

/// What a step's sentence leaves out.
pub(super) fn particulars(language: Language, step: &Step) -> Vec<String> {
    let dialog = step.dialog.as_ref().map(|dialog| match &dialog.text {
        Some(text) if dialog.accept => t!(language, "step-answers", text = text.to_string()),
        _ => t!(language, if dialog.accept { "step-accepts" } else { "step-dismisses" }),
    });
    let own = match &step.action {
        Action::Fill { keys: true, .. } => Some(t!(language, "step-argument-keys")),
        Action::Capture { pattern: Some(pattern), .. } => Some(format!("/{pattern}/")),
        _ => None,
    };
    let wait = step
        .timeout_ms
        .map(|millis| t!(language, "step-waits", time = ui::duration(language, millis.into())));
    let healing = (step.healing == Some(false)).then(|| t!(language, "step-unhealed"));
    let outcome = step.ignore_outcome.then(|| t!(language, "step-outcome-ignored"));
    let soft = step.soft.then(|| t!(language, "step-soft-mark"));
    let section = (step.section != Section::Main).then(|| ui::section_name(language, step.section));
    let says =
        step.dialog_says.as_ref().map(|says| t!(language, "step-dialog-says", text = says.to_string()));
    [
        step.disabled.then(|| t!(language, "step-is-disabled")),
        section,
        soft,
        step.optional.then(|| t!(language, "step-optional")),
        own,
        says,
        dialog,
        wait,
        healing,
        outcome,
    ]
    .into_iter()
    .flatten()
    .chain(calls::particulars(step))
    .collect()
}

pub(super) fn between(frame: &Frame<'_>, old: &Content, new: &Content) -> Markup {
    marking_weakened(frame, old, new, &[])
}

/// `weakened` has indexes into the old steps.
pub(super) fn marking_weakened(
    frame: &Frame<'_>,
    old: &Content,
    new: &Content,
    weakened: &[usize],
) -> Markup {
    let language = frame.viewer.language();
    let settings: Vec<_> =
        settings(frame, old).into_iter().zip(settings(frame, new)).filter(|(was, is)| was != is).collect();
    let rows = super::rows::changes::between(language, &old.row_table.0, &new.row_table.0);
    let (old_opening, new_opening) = (&old.script.0.opening, &new.script.0.opening);
    let [old, new] = &[old, new].map(|content| frame.with_flow_names(&content.script.0.steps));
    let lines = compare(old, new);
    let is_same = |line: &Line| matches!(line, Line::Same(..));
    if settings.is_empty() && rows.0.is_empty() && old_opening == new_opening && lines.iter().all(is_same) {
        return html! { p.body.muted { (t!(language, "revision-no-changes")) } };
    }
    html! {
        ul.changes {
            @for ((key, was), (_, is)) in &settings { (setting(language, key, was, is)) }
            (rows)
            @if old_opening != new_opening {
                (row("changed", label(language, "changed"), None, html! {
                    (t!(language, "outcome-opening")) " " (effects_change(language, old_opening, new_opening))
                }))
            }
            @for run in lines.chunk_by(|one, next| is_same(one) && is_same(next)) {
                @if let [first, folded @ .., last] = run && folded.len() > 1 {
                    (line(language, *first, old, new, weakened))
                    li.folded { details {
                        summary { (t!(language, "revision-unchanged", count = folded.len())) }
                        ul { @for each in folded { (line(language, *each, old, new, weakened)) } }
                    } }
                    (line(language, *last, old, new, weakened))
                } @else { @for each in run { (line(language, *each, old, new, weakened)) } }
            }
        }
    }
}

/// Every step of a revision that has none before it.
pub(super) fn whole(language: Language, steps: &[Step]) -> Markup {
    html! { ul.changes { @for index in 0..steps.len() { (line(language, Line::Same(index, index), steps, steps, &[])) } } }
}

pub(super) fn setting(language: Language, key: &'static str, was: &str, is: &str) -> Markup {
    row(
        "changed",
        label(language, "changed"),
        None,
        html! { strong { (t!(language, key)) } " " del { (was) } " → " ins { (is) } },
    )
}

/// For the step with this number, of which only the element changes.
pub(in crate::console) fn of_element(language: Language, number: u32, before: &str, after: &str) -> Markup {
    let words = html! { del { (before) } " → " ins { (after) } };
    html! { ul.changes { (row("changed", label(language, "changed"), Some(number as usize - 1), words)) } }
}

pub(in crate::console) fn weakened_mark(language: Language) -> Markup {
    html! { span.mark.warn.weakened { (ui::Icon::WARNING) (t!(language, "review-weakened")) } }
}

fn settings(frame: &Frame<'_>, content: &Content) -> [(&'static str, String); 6] {
    let (viewer, script) = (frame.viewer, &content.script.0);
    let environment = frame.environments.iter().find(|it| Some(&it.id) == content.environment_id.as_ref());
    [
        ("name", content.name.clone()),
        ("case-base-url", script.base_url.clone()),
        ("case-start-url", Template::new(&script.start_url).to_string()),
        (
            "case-environment",
            environment.map_or_else(|| t!(viewer, "case-no-environment"), |it| it.name.clone()),
        ),
        ("case-incognito", t!(viewer, if script.incognito { "case-on" } else { "case-off" })),
        ("flow-inputs", flows::input_lines(script.inputs()).replace('\n', ", ")),
    ]
}

fn line(language: Language, line: Line, old: &[Step], new: &[Step], weakened: &[usize]) -> Markup {
    let origin = match line {
        Line::Same(was, _) | Line::Moved(was, _) | Line::Changed(was, _) | Line::Removed(was) => Some(was),
        Line::Added(_) => None,
    };
    let warning =
        html! { @if origin.is_some_and(|was| weakened.contains(&was)) { (weakened_mark(language)) } };
    let said = |step: &Step| {
        [vec![step.action.sentence(language)], particulars(language, step)].concat().join(" · ")
    };
    let (kind, index, words) = match line {
        Line::Same(_, is) => return row("same", warning, Some(is), html! { (said(&new[is])) }),
        Line::Added(is) => ("added", is, html! { (said(&new[is])) }),
        Line::Removed(was) => ("removed", was, html! { (said(&old[was])) }),
        Line::Moved(was, is) => (
            "moved",
            is,
            html! { (said(&new[is])) " " span.hint { (t!(language, "revision-was-step", number = was + 1)) } },
        ),
        Line::Changed(was, is) => match (said(&old[was]), said(&new[is])) {
            (before, after) if before != after => ("changed", is, reworded(&before, &after)),
            (_, same) if old[was].action == new[is].action && old[was].effects != new[is].effects => (
                "changed",
                is,
                html! { (same) " " (effects_change(language, &old[was].effects, &new[is].effects)) },
            ),
            (_, same) => {
                ("changed", is, html! { (same) " " span.hint { (t!(language, "revision-unsaid-change")) } })
            }
        },
    };
    row(kind, html! { (warning) (label(language, kind)) }, Some(index), words)
}

fn label(language: Language, kind: &str) -> Markup {
    html! { span.mark { (t!(language, format!("revision-line-{kind}"))) } }
}

fn effects_change(language: Language, old: &Effects, new: &Effects) -> Markup {
    let [before, after] = [old, new].map(|effects| {
        effects.outcome.as_deref().map(|outcome| outcomes::in_brief(language, outcome)).unwrap_or_default()
    });
    if before == after {
        return html! { span.hint { (t!(language, "revision-effects-changed")) } };
    }
    html! {
        @for hunk in capture_diff_slices(Algorithm::Myers, &before, &after) {
            @if !matches!(hunk, DiffOp::Equal { .. }) {
                @for gone in &before[hunk.old_range()] { br; del.hint { (gone) } }
                @for come in &after[hunk.new_range()] { br; ins.hint { (come) } }
            }
        }
    }
}

fn row(kind: &str, marks: Markup, index: Option<usize>, words: Markup) -> Markup {
    html! {
        li.change.(kind) {
            span.step-index { @if let Some(index) = index { (index + 1) } }
            span { (words) }
            (marks)
        }
    }
}

fn reworded(before: &str, after: &str) -> Markup {
    let (old, new) = (words(before), words(after));
    if old.len().max(new.len()) > MAX_COMPARED_WORDS {
        return html! { del { (before) } " " ins { (after) } };
    }
    html! {
        @for hunk in capture_diff_slices(Algorithm::Myers, &old, &new) {
            @let (gone, come) = (old[hunk.old_range()].concat(), new[hunk.new_range()].concat());
            @if matches!(hunk, DiffOp::Equal { .. }) { (come) } @else {
                @if !gone.is_empty() { del { (gone) } }
                @if !come.is_empty() { ins { (come) } }
            }
        }
    }
}

/// Runs of letters and digits, and each other character alone.
fn words(text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    characters
        .chunk_by(|one, next| one.is_alphanumeric() && next.is_alphanumeric())
        .map(String::from_iter)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::Line::*;
    use crate::cases::editing::tests::steps;

    #[test]
    fn a_comparison_names_each_step_once() {
        let lines = super::compare(&steps("abcde"), &steps("eaBxd"));
        assert_eq!(lines, [Moved(4, 0), Same(0, 1), Changed(1, 2), Removed(2), Added(3), Same(3, 4)]);
    }
}
