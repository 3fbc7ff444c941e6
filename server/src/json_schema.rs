//! The pieces of the JSON schemas that are written out by hand.

use serde_json::{Value, json};

pub(crate) fn schema(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

pub(crate) fn text(description: &str) -> Value {
    described(json!({"type": "string"}), description)
}

pub(crate) fn flag(description: &str) -> Value {
    described(json!({"type": "boolean"}), description)
}

pub(crate) fn number(description: &str) -> Value {
    described(json!({"type": "integer"}), description)
}

pub(crate) fn described(mut schema: Value, description: &str) -> Value {
    schema["description"] = description.into();
    schema
}
