//! The descriptions in an action's schema that come from the table of kinds.

use cuecast_protocol::{KindSpec, StepArgument, StepKind, TargetUse, ValueKind};

use super::kinds;

pub(super) fn target() -> String {
    let [optional, never] =
        [TargetUse::Optional, TargetUse::Never].map(|it| names_where(|spec| spec.target == it));
    format!(
        "Must match one visible element. Optional for assert_text, {optional}; none for {never}. Give exactly one \
         of ref, role, label, text, placeholder, test_id and css."
    )
}

pub(super) fn value() -> String {
    let values: Vec<_> = (kinds().filter(|kind| !kind.is_assertion()))
        .filter_map(|kind| Some(format!("{}: {}.", kind.name(), meaning(kind.spec().value?))))
        .collect();
    format!("{} assert_text: text contained. assert: what is expected.", values.join(" "))
}

pub(super) fn check() -> String {
    format!("For assert. No ref for {}.", names_where(|spec| spec.target == TargetUse::AsWritten))
}

pub(super) fn argument(argument: StepArgument) -> String {
    let purpose = match argument {
        StepArgument::To => "the destination, in the form of target",
        StepArgument::Keys => "type key by key",
        StepArgument::Pattern => "a regular expression whose first group is kept",
        StepArgument::Files => "at most 10 MB in all",
        StepArgument::Method => "GET, POST, etc",
        StepArgument::Headers => "{name: value}",
        StepArgument::Body => "text",
        StepArgument::Signed => "add the page's auth headers",
        StepArgument::Status => "default any success",
        StepArgument::Expect => "{JSONPath: value}",
        StepArgument::With => "{input: value}",
        StepArgument::Captures => "{variable: JSONPath or output}",
        StepArgument::Name => "file name, with *",
        StepArgument::MinBytes => "least",
        StepArgument::MaxBytes => "most",
    };
    format!("{}: {purpose}.", names_where(|spec| spec.arguments.contains(&argument)))
}

fn names_where(holds: impl Fn(KindSpec) -> bool) -> String {
    Vec::from_iter(kinds().filter(|kind| holds(kind.spec())).map(StepKind::name)).join(", ")
}

fn meaning(value: ValueKind) -> &'static str {
    match value {
        ValueKind::Url | ValueKind::ExpectedUrl => "URL or path",
        ValueKind::Text
        | ValueKind::Expected
        | ValueKind::Included
        | ValueKind::Excluded
        | ValueKind::FileText => "text",
        ValueKind::Flow => "a flow's name",
        ValueKind::OptionLabel => "option label",
        ValueKind::Key => "Enter, Control+A, etc",
        ValueKind::ScrollTop => "top in px",
        ValueKind::Count => "a number",
        ValueKind::Variable => "the variable's name",
        ValueKind::Pattern => "a regular expression",
    }
}
