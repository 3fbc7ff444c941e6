//! The form of an action as a JSON schema, for MCP's tools and the OpenAPI document alike.

use std::borrow::Cow;

use cuecast_protocol::{KindSpec, StepArgument, StepKind, TargetUse, ValueKind};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::{action_names, check_names, kinds};

/// Stands for an action in a derived schema.
pub(crate) struct ActionSchema;
/// Stands for a target in a derived schema. The field that holds it says what it is for.
pub(crate) struct TargetSchema;

impl JsonSchema for ActionSchema {
    fn schema_name() -> Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        described(action(), "An action as an agent writes it.").try_into().expect("it is an object")
    }
}

impl JsonSchema for TargetSchema {
    fn schema_name() -> Cow<'static, str> {
        "WrittenTarget".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        target("").try_into().expect("it is an object")
    }
}

fn action() -> Value {
    let dialog = schema(
        &["accept"],
        json!({"accept": {"type": "boolean"}, "text": text("What to type into a prompt.")}),
    );
    let [optional, never, as_written] = [TargetUse::Optional, TargetUse::Never, TargetUse::AsWritten]
        .map(|target| names_where(|spec| spec.target == target));
    let values: Vec<_> = (kinds().filter(|kind| !kind.is_assertion()))
        .filter_map(|kind| Some(format!("{}: {}.", kind.name(), meaning(kind.spec().value?))))
        .collect();
    let mut properties = json!({
        "action": {"type": "string", "enum": action_names()},
        "target": target(&format!("Must match one visible element. Optional for assert_text, {optional}; none for {never}.")),
        "value": text(&format!("{} assert_text: text contained. assert: what is expected.", values.join(" "))),
        "check": {"type": "string", "enum": check_names(), "description": format!("For assert. No ref for {as_written}.")},
        "sensitive": flag("Store a fill's value, or dialog.text, encrypted and show it masked. Automatic for password fields."),
        "dialog": described(dialog, "The answer to the alert, confirm or prompt that the action raises."),
        "timeout_ms": number("This step's wait. Default 10000."),
        "healing": flag("false forbids repairing this step on replay."),
        "ignore_outcome": flag("true: replay only warns if the step turns out worse than now."),
    });
    for &argument in kinds().flat_map(|kind| kind.spec().arguments) {
        let (shape, purpose) = shape_and_purpose(argument);
        let takers = names_where(|spec| spec.arguments.contains(&argument));
        properties[argument.name()] = described(shape, &format!("{takers}: {purpose}."));
    }
    schema(&["action"], properties)
}

fn names_where(holds: impl Fn(KindSpec) -> bool) -> String {
    Vec::from_iter(kinds().filter(|kind| holds(kind.spec())).map(StepKind::name)).join(", ")
}

fn meaning(value: ValueKind) -> &'static str {
    match value {
        ValueKind::Url | ValueKind::ExpectedUrl => "URL or path",
        ValueKind::Text | ValueKind::Expected | ValueKind::Included | ValueKind::Excluded => "text",
        ValueKind::OptionLabel => "option label",
        ValueKind::Key => "Enter, Control+A, etc",
        ValueKind::ScrollTop => "top in px",
        ValueKind::Count => "a number",
        ValueKind::Variable => "the variable's name",
        ValueKind::Pattern => "a regular expression",
    }
}

fn shape_and_purpose(argument: StepArgument) -> (Value, &'static str) {
    let string = json!({"type": "string"});
    match argument {
        StepArgument::To => (json!({"type": "object"}), "the destination, in the form of target"),
        StepArgument::Keys => (json!({"type": "boolean"}), "type key by key"),
        StepArgument::Pattern => (string, "a regular expression whose first group is kept"),
        StepArgument::Files => {
            let file = schema(&["name", "base64"], json!({"name": string, "base64": string}));
            (json!({"type": "array", "items": file}), "at most 10 MB in all")
        }
    }
}

fn target(purpose: &str) -> Value {
    json!({
        "type": "object",
        "description": format!("{purpose} Give exactly one of ref, role, label, text, placeholder, test_id and css."),
        "properties": {
            "ref": text("From a snapshot or a candidate."),
            "role": text("An ARIA role, such as button or row."),
            "name": text("With role: the whole accessible name."),
            "label": text("A field's whole label."),
            "text": text("The element's whole text."),
            "placeholder": {"type": "string"},
            "test_id": {"type": "string"},
            "css": {"type": "string"},
            "has_text": text("Keep the matches that contain this text."),
            "within": {"type": "object", "description": "Another target to search inside: a row, dialog or iframe."},
        },
    })
}

fn schema(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn text(description: &str) -> Value {
    described(json!({"type": "string"}), description)
}

fn flag(description: &str) -> Value {
    described(json!({"type": "boolean"}), description)
}

fn number(description: &str) -> Value {
    described(json!({"type": "integer"}), description)
}

fn described(mut schema: Value, description: &str) -> Value {
    schema["description"] = description.into();
    schema
}
