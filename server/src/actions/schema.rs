//! The form of an action as a JSON schema, for MCP's tools and the OpenAPI document alike.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::{ACTIONS, CHECKS};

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
    let file = schema(&["name", "base64"], json!({"name": {"type": "string"}, "base64": {"type": "string"}}));
    let dialog = schema(
        &["accept"],
        json!({"accept": {"type": "boolean"}, "text": text("What to type into a prompt.")}),
    );
    let properties = json!({
        "action": {"type": "string", "enum": ACTIONS},
        "target": target("Must match one visible element. Optional for press, scroll, capture and text checks; none for navigate and url."),
        "value": text(
            "navigate: URL or path. fill: text. select: option label. press: Enter, Control+A, ... scroll: top in px. \
             assert_text: text contained. assert: what is expected. capture: the variable's name."
        ),
        "check": {"type": "string", "enum": CHECKS, "description": "For assert. count and hidden cannot take a ref."},
        "sensitive": flag("Store a fill's value, or dialog.text, encrypted and show it masked. Automatic for password fields."),
        "keys": flag("fill: type key by key."),
        "to": {"type": "object", "description": "drag: the destination, in the form of target."},
        "files": {"type": "array", "items": file, "description": "upload: at most 10 MB in all."},
        "pattern": text("capture: a regular expression whose first group is kept."),
        "dialog": described(dialog, "The answer to the alert, confirm or prompt that the action raises."),
        "timeout_ms": number("This step's wait. Default 10000."),
        "healing": flag("false forbids repairing this step on replay."),
        "ignore_outcome": flag("true: replay only warns if the step turns out worse than now."),
    });
    schema(&["action"], properties)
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
