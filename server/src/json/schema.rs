//! JSON Schemas, derived from the types of requests and replies. A field's doc comment is its description.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, transform_subschemas};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

/// In a schema, an object whose fields are not described.
pub(crate) type Object = Map<String, Value>;

/// A schema that MCP clients accept: it has no `$ref`, no union and no nullable type.
pub(crate) fn flat<T: JsonSchema>() -> Schema {
    let settings =
        settings().with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    settings.with_transform(flatten).into_generator().into_root_schema_for::<T>()
}

/// It collects the named types, for the `components` of an OpenAPI document.
pub(crate) fn openapi_generator() -> SchemaGenerator {
    settings().with(|settings| settings.definitions_path = "/components/schemas".into()).into_generator()
}

/// Each field of an object, with its schema and whether it is required.
pub(crate) fn fields(schema: &Schema) -> impl Iterator<Item = (&String, &Value, bool)> {
    let required = schema.get("required").and_then(Value::as_array);
    let fields = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    fields
        .map(move |(name, field)| (name, field, required.is_some_and(|all| all.iter().any(|it| it == name))))
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12()
        .with_transform(RecursiveTransform(unwrap_description))
        .with_transform(RecursiveTransform(merge_choices))
}

fn unwrap_description(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// Makes one `enum` of the union that schemars derives where a variant has a doc comment.
fn merge_choices(schema: &mut Schema) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else { return };
    let names = |variant: &Value| match variant.get("const") {
        Some(name) => Some(vec![name.clone()]),
        None => variant["enum"].as_array().cloned(),
    };
    if let Some(names) = variants.iter().map(names).collect::<Option<Vec<_>>>() {
        schema.remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names.concat().into());
    }
}

/// An optional field is told by not being required, so null is taken out of its type.
fn flatten(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Value::Array(options)) = keywords.get("anyOf")
        && let [Value::Object(present), absent] = &options[..]
        && absent["type"] == "null"
    {
        let own = std::mem::replace(keywords, present.clone());
        keywords.extend(own.into_iter().filter(|(keyword, _)| keyword != "anyOf"));
    }
    if let Some(Value::Array(types)) = keywords.get("type")
        && let [present, absent] = &types[..]
        && absent == "null"
    {
        keywords.insert("type".into(), present.clone());
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    // These cost an agent tokens and tell it nothing.
    let is_integer = keywords.get("type").is_some_and(|kind| kind == "integer");
    keywords.retain(|keyword, _| match keyword.as_str() {
        "title" | "default" | "writeOnly" | "additionalProperties" => false,
        "format" | "minimum" => !is_integer,
        _ => true,
    });
    transform_subschemas(&mut flatten, schema);
}
