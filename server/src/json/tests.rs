use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::*;
use crate::Timestamp;

#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Order {
    name: String,
    /// How many
    /// to send.
    count: Option<u32>,
    #[serde(default)]
    urgent: bool,
    /// The box.
    size: Option<Size>,
    due: Option<Timestamp>,
    #[serde(default)]
    lines: Vec<Line>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Size {
    Small,
    /// Needs a van.
    Large,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Line {
    sku: String,
}

#[test]
fn a_refusal_names_the_field_and_quotes_no_value() {
    for (body, said) in [
        (r#"{}"#, "name: is required"),
        (r#""hush""#, "body: must be an object"),
        (r#"{"name": 73915}"#, "name: must be a string"),
        (r#"{"name": "hush", "name": "hush"}"#, "name: is given twice"),
        (
            r#"{"count": "hush, expected hush"}"#,
            "count: must be a whole number, neither negative nor too large",
        ),
        (r#"{"count": -73915}"#, "count: must be a whole number, neither negative nor too large"),
        (r#"{"urgent": "true"}"#, "urgent: must be true or false"),
        (r#"{"size": "hush"}"#, "size: must be one of small, large"),
        (r#"{"due": "hush"}"#, "due: must be a time such as 2030-01-31T00:00:00Z"),
        (r#"{"lines": {}}"#, "lines: must be an array"),
        (r#"{ "lines" : [ {"sku": "a", "x": [1]} , { } ] }"#, "lines[1].sku: is required"),
        (r#"{"pin": 1}"#, "pin: is not expected here. The fields are: name, count, urgent, size, due, lines"),
        (r#"{"name": hush}"#, "body: is not JSON, at line 1 column 10"),
        (r#"{"name": "a"} hush"#, "body: is not JSON, at line 1 column 15"),
    ] {
        assert_eq!(parse::<Order>("", body.as_bytes()).unwrap_err().to_string(), said, "{body}");
    }
    let refusal = read::<Order>("orders[2]", &json!({"name": "a", "lines": [{"sku": []}]})).unwrap_err();
    assert_eq!(refusal.to_string(), "orders[2].lines[0].sku: must be a string");
}

#[test]
fn a_lenient_reading_accepts_only_what_can_mean_one_thing() {
    let written = json!({"name": 12, "count": " 5", "urgent": "True", "size": "", "lines": null});
    let meant = Order { name: "12".into(), count: Some(5), urgent: true, ..Order::default() };
    assert_eq!(read_leniently::<Order>("", &written, &[]).unwrap(), meant);
    assert_eq!(read_leniently::<Order>("", &json!({"name": "a", "count": 5.0}), &[]).unwrap().count, Some(5));
    for (field, value) in [("count", json!(1.5)), ("count", json!("NaN")), ("urgent", json!(1))] {
        let refusal = read_leniently::<Order>("", &json!({"name": "a", field: value}), &[]).unwrap_err();
        assert!(refusal.to_string().starts_with(&format!("{field}: must be")), "{refusal}");
    }
}

#[test]
fn a_flat_schema_keeps_the_descriptions_and_has_no_union() {
    let schema = schema::flat::<Order>().to_value();
    let fields = &schema["properties"];
    assert_eq!(schema["required"], json!(["name"]));
    assert_eq!(fields["count"], json!({"type": "integer", "description": "How many to send."}));
    assert_eq!(
        fields["size"],
        json!({"type": "string", "enum": ["small", "large"], "description": "The box."})
    );
    assert_eq!(fields["lines"]["items"]["properties"], json!({"sku": {"type": "string"}}));
}
