//! The panel in which a step is edited or added. `step-form.js` shows the parts that its kind has.

use std::collections::BTreeSet;

use cuecast_protocol::{
    ActionParts, ArgumentMut, Category, Section, Step, StepArgument, StepKind, TargetUse, ValueKind,
    WrittenBy,
};
use maud::{Markup, html};

use super::step_values::{self, offered_kinds};
use super::steps::StepsPage;
use super::target_values::{NAMES, Names, PAGE, WAYS, choice};
use super::{calls, hidden, imported, marking, seen_requests, varying};
use crate::console::Form;
use crate::console::ui::{self, Icon};
use crate::text::{Reads, t};

#[rustfmt::skip]
const ROLES: [&str; 22] = [
    "button", "link", "textbox", "checkbox", "radio", "switch", "combobox", "option", "tab", "menuitem", "treeitem",
    "heading", "row", "cell", "listitem", "dialog", "alert", "status", "img", "searchbox", "spinbutton", "slider",
];
const MAX_OPTION_CHARS: usize = 70;

pub(super) fn editing(page: &StepsPage<'_>, number: usize) -> Markup {
    let (viewer, step) = (page.frame.viewer, &page.script.steps[number - 1]);
    let form = viewer.form(&format!("{}/steps/{number}", page.frame.path), step_values::values(step, number));
    let own = step.action.kind();
    let may_become = |kind: &StepKind| {
        *kind == own
            || own.spec().written_by == WrittenBy::Importer
            || (own.is_assertion() && kind.is_assertion())
    };
    let kinds: Vec<_> = offered_kinds().filter(may_become).collect();
    let buttons = html! { button.primary { (t!(viewer, "save")) } (varying::unique_button(page, number)) (marking::button(page, number, step)) };
    html! {
        (header(page, &t!(viewer, "step-title", number = number), &step.context.url, number))
        div.body.stack {
            p.step-sentence { (page.frame.sentence(step)) }
            (imported::particulars(viewer, step))
            @if !(step.is_imported() || own == StepKind::Call) || step.screenshot.is_some() { (evidence(page, number, step)) }
            @if page.frame.is_editable() {
                (form.around(controls(page, &form, &kinds, buttons)))
                (varying::forms(page, number, step))
            }
            (seen_requests::list(page, number))
        }
    }
}

pub(super) fn adding(page: &StepsPage<'_>, after: usize, assertion: bool) -> Markup {
    let viewer = page.frame.viewer;
    let kinds: Vec<_> = offered_kinds().filter(|kind| kind.is_assertion() == assertion).collect();
    let neighbour = page.script.steps.get(after.saturating_sub(1));
    let section = neighbour.map_or(Section::Main, |step| step.section);
    let values = [
        ("section", section.name()),
        ("kind", kinds[0].name()),
        ("target_by", if assertion { PAGE } else { "role" }),
        ("to_by", "text"),
    ];
    let mut values = Vec::from(values.map(|(name, value)| (name, value.to_owned())));
    if let Some(of_request) = seen_requests::chosen(page, after) {
        values.retain(|(name, _)| *name != "kind");
        values.extend(of_request);
    }
    let form = viewer.form(&format!("{}/steps", page.frame.path), values);
    let buttons = html! { (hidden("after", after)) button.primary { (t!(viewer, "step-add")) } };
    let title = t!(viewer, if assertion { "step-add-assertion" } else { "step-add-action" });
    html! { (header(page, &title, "", after.max(1))) div.body { (form.around(controls(page, &form, &kinds, buttons))) } }
}

fn header(page: &StepsPage<'_>, title: &str, address: &str, near: usize) -> Markup {
    let label = t!(page.frame.viewer, "step-close");
    html! {
        header {
            h2 { (title) }
            p.step-address title=(address) { (address) }
            a.button.plain.square.step-close href={ (page.frame.path) "#step-" (near) } aria-label=(label) { (Icon::CLOSE) }
        }
    }
}

fn evidence(page: &StepsPage<'_>, number: usize, step: &Step) -> Markup {
    let viewer = page.frame.viewer;
    let screenshot = page.screenshot(step, &t!(viewer, "step-screenshot", number = number));
    html! {
        @if let Some((screenshot, shown)) = step.screenshot.as_ref().zip(screenshot) {
            a.step-screenshot href=(page.screenshot_address(&screenshot.id)) target="_blank" { (shown) }
        } @else { p.hint { (t!(viewer, "step-no-screenshot")) } }
    }
}

/// The `data-part`s that a kind shows. `page` says that it needs no element.
fn parts_of(kind: StepKind) -> String {
    let spec = kind.spec();
    let target = match spec.target {
        TargetUse::Never => None,
        TargetUse::Optional => Some("target page"),
        TargetUse::Required | TargetUse::AsWritten => Some("target"),
    };
    let value = spec.value.map(|value| format!("value-{}", label_of(value)));
    let arguments = spec.arguments.iter().map(|argument| argument.name());
    let dialog = (spec.category == Category::Input).then_some("dialog");
    let optional = matches!(spec.target, TargetUse::Optional | TargetUse::Required).then_some("optional");
    let soft = kind.is_assertion().then_some("soft");
    let parts: Vec<&str> =
        target.into_iter().chain(arguments).chain(dialog).chain(optional).chain(soft).collect();
    [parts, Vec::from_iter(value.as_deref())].concat().join(" ")
}

/// The end of the key of its message, `step-value-*`.
fn label_of(value: ValueKind) -> &'static str {
    match value {
        ValueKind::Url | ValueKind::ExpectedUrl => "address",
        ValueKind::Text | ValueKind::Excluded => "text",
        ValueKind::Expected | ValueKind::Included => "expected",
        ValueKind::OptionLabel => "option",
        ValueKind::Key => "key",
        ValueKind::ScrollTop => "top",
        ValueKind::Count => "count",
        ValueKind::Variable => "variable",
        ValueKind::Pattern => "pattern",
        ValueKind::FileText => "file-text",
        ValueKind::Flow => "flow",
    }
}

fn controls(page: &StepsPage<'_>, form: &Form, kinds: &[StepKind], buttons: Markup) -> Markup {
    let options =
        kinds.iter().map(|kind| (kind.name().to_owned(), t!(form, format!("step-kind-{}", kind.name()))));
    let parts: serde_json::Map<_, _> =
        kinds.iter().map(|&kind| (kind.name().into(), parts_of(kind).into())).collect();
    let specs = || kinds.iter().map(|kind| kind.spec());
    let labels: BTreeSet<_> = specs().filter_map(|spec| spec.value).map(label_of).collect();
    let arguments: BTreeSet<_> = specs().flat_map(|spec| spec.arguments).copied().collect();
    html! {
        (hidden("revision", page.revision))
        div.inline data-parts=(serde_json::Value::from(parts).to_string()) {
            @if let [only] = kinds { (hidden("kind", only.name())) }
            @else { (form.control("kind", t!(form, "step-kind")).select(options)) }
            @if specs().any(|spec| spec.target != TargetUse::Never) {
                div.form data-part="target" { (target(page, form, &NAMES[0], t!(form, "step-element"))) }
            }
            @for label in &labels { fieldset.field data-part={ "value-" (label) } {
                @if *label == "flow" { (calls::chooser(page, form)) } @else { (value(form, label)) }
            } }
            // Typing key by key is among the rarer options.
            @for each in arguments.iter().filter(|each| **each != StepArgument::Keys) { (argument(page, form, *each)) }
            (when_it_runs(page, form))
            (more(page, form, arguments.contains(&StepArgument::Keys), specs().any(|spec| spec.category == Category::Input)))
        }
        datalist #roles { @for role in ROLES { option value=(role) {} } }
        div.actions { (buttons) }
    }
}

/// A flow's steps take the section of their call.
fn when_it_runs(page: &StepsPage<'_>, form: &Form) -> Markup {
    let sections = Section::ALL.map(|each| (each.name().to_owned(), ui::section_name(form.language(), each)));
    html! {
        @if page.script.flow.is_none() {
            (form.control("section", t!(form, "step-section")).hint(t!(form, "step-section-hint")).select(sections))
        }
        div.form data-part="soft" { (form.control("soft", t!(form, "step-soft")).hint(t!(form, "step-soft-hint")).checkbox()) }
        div.form data-part="optional" {
            (form.control("optional", t!(form, "step-optional")).hint(t!(form, "step-optional-hint")).checkbox())
        }
    }
}

fn argument(page: &StepsPage<'_>, form: &Form, argument: StepArgument) -> Markup {
    let name = argument.name();
    let control = || {
        let [label, hint] = ["", "-hint"].map(|end| t!(form, format!("step-argument-{name}{end}")));
        form.control(name, label).hint(hint)
    };
    let shown = match ActionParts::default().argument_mut(argument) {
        ArgumentMut::Target(_) => target(page, form, &NAMES[1], t!(form, "step-destination")),
        ArgumentMut::Files(_) => return files(form),
        ArgumentMut::Flag(_) => control().checkbox(),
        ArgumentMut::Pairs(_) => control().area(2),
        ArgumentMut::Text(_) if argument == StepArgument::Body => control().area(4),
        ArgumentMut::Text(_) | ArgumentMut::Number(_) => html! { (control()) },
    };
    html! { div.form data-part=(name) { (shown) } }
}

fn value(form: &Form, name: &str) -> Markup {
    let mut control = form.control("value", t!(form, format!("step-value-{name}")));
    if !["count", "top"].contains(&name) {
        let hint = if ["key", "variable", "address"].contains(&name) { name } else { "template" };
        control = control.hint(t!(form, format!("step-hint-{hint}")));
    }
    // An input would drop the line breaks.
    if form.text("value").contains(['\n', '\r']) {
        control.area(4)
    } else {
        html! { (control) }
    }
}

fn files(form: &Form) -> Markup {
    let chosen: Vec<_> =
        step_values::chosen_files(form).into_iter().flatten().map(|file| file.name).collect();
    html! {
        fieldset.field data-part="files" {
            label for="step-files" { (t!(form, "step-files")) }
            input #step-files type="file" multiple data-too-large=(t!(form, "step-files-too-large"));
            (hidden("files", form.text("files")))
            @if let Some(problem) = form.problem_with("files") { p.problem { (problem) } }
            @else if chosen.is_empty() { p.hint { (t!(form, "step-files-hint")) } }
            @else { p.hint { (chosen.join(", ")) } }
        }
    }
}

fn target(page: &StepsPage<'_>, form: &Form, names: &Names, label: String) -> Markup {
    let ways = [PAGE].into_iter().chain(WAYS).map(|way| (way.to_owned(), t!(form, format!("step-by-{way}"))));
    let of_steps = (1..).zip(&page.script.steps).flat_map(|(number, step)| {
        step.action.targets().into_iter().enumerate().map(move |(slot, target)| {
            let phrase: String = target.phrase(form.language()).chars().take(MAX_OPTION_CHARS).collect();
            (choice(number, slot), t!(form, "step-element-of", number = number, element = phrase))
        })
    });
    html! {
        (form.control(names.by, label).select(ways.chain(of_steps)))
        div.fields data-words {
            div data-role { (form.control(names.role, t!(form, "step-role"))) }
            (form.control(names.text, t!(form, "step-words")))
            (form.control(names.row, t!(form, "step-row")))
        }
    }
}

fn more(page: &StepsPage<'_>, form: &Form, has_keys: bool, has_dialog: bool) -> Markup {
    let is_set = ["timeout", "no_healing", "ignore_outcome", "keys", "answer"]
        .iter()
        .any(|name| form.filled(name).is_some());
    let usual = ui::duration(form.language(), page.frame.project.settings.0.step_timeout_ms.into());
    let answers = [("", "none"), ("accept", "accept"), ("dismiss", "dismiss")]
        .map(|(value, name)| (value.to_owned(), t!(form, format!("step-answer-{name}"))));
    html! {
        details.step-more open[is_set] {
            summary { (t!(form, "step-more")) }
            div.form {
                (form.control("timeout", t!(form, "step-timeout")).hint(t!(form, "step-timeout-hint", usual = usual)))
                (form.control("no_healing", t!(form, "step-no-healing")).hint(t!(form, "step-no-healing-hint")).checkbox())
                @if has_keys { (argument(page, form, StepArgument::Keys)) }
                @if has_dialog {
                    div data-part="dialog" {
                        (form.control("ignore_outcome", t!(form, "step-ignore-outcome")).hint(t!(form, "step-ignore-outcome-hint")).checkbox())
                    }
                    div.fields data-part="dialog" {
                        (form.control("answer", t!(form, "step-dialog")).select(answers))
                        (form.control("answer_text", t!(form, "step-dialog-text")))
                    }
                }
            }
        }
    }
}
