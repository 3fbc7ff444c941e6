//! The schemas of the protocol's types. Those also go into the runner's wasm, so they derive none.

use serde_json::{Value, json};

use crate::actions::{self, ACTIONS};
use crate::json_schema::{described, flag, number, schema, text};

/// Adds them to the document's schemas, and points the fields that hold one to it.
pub(super) fn add_protocol_types(schemas: &mut Value) {
    let side = json!({"type": "integer", "minimum": 200, "maximum": 4096, "description": "In CSS pixels."});
    schemas["Viewport"] = schema(&["width", "height"], json!({"width": side, "height": side}));
    schemas["Settings"] = settings();
    schemas["Action"] = described(actions::schema::action(), "An action as an agent writes it.");
    schemas["Step"] = step();

    let new_step = schema(&["new"], json!({"new": named("Action")}));
    schemas["Project"]["properties"]["settings"] = named("Settings");
    schemas["ProjectEdit"]["properties"]["viewport"] = named("Viewport");
    schemas["Login"]["properties"]["check"] =
        described(named("Action"), "An assertion that holds only when signed in.");
    schemas["Script"]["properties"]["steps"]["items"] = named("Step");
    schemas["CaseEdit"]["properties"]["steps"]["items"] = json!({"oneOf": [named("Step"), new_step]});
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn settings() -> Value {
    let properties = json!({
        "allowed_origins": {"type": "array", "items": text("Where jobs may go besides loopback.")},
        "viewport": named("Viewport"),
        "maximised": flag("Gives the page the whole screen, in place of `viewport`."),
        "step_timeout_ms": number("A step's wait, unless it has its own."),
        "healing": flag("A run or a step can turn healing off, but not on."),
        "ignored_addresses": {"type": "array", "items": text("A request whose URL holds it is not judged. `*` is any text.")},
        "ignored_messages": {"type": "array", "items": text("The same for a message, in any letter case.")},
    });
    schema(&["allowed_origins", "viewport", "maximised", "step_timeout_ms", "healing"], properties)
}

fn step() -> Value {
    let evidence = |description: &str| described(json!({"type": "object"}), description);
    let mut properties = json!({
        "action": {"type": "string", "enum": ACTIONS.iter().filter(|name| **name != "assert_text").collect::<Vec<_>>()},
        "target": {"type": ["object", "null"], "description": "`{locator}` as it was recorded, or `{query}`."},
        "to": evidence("drag: the destination, in the form of target."),
        "url": text("navigate: a path under the base URL, or a whole URL."),
        "value": text("fill: the text."),
        "held": text("fill: what the field held afterwards, where it reformatted the value."),
        "option": text("select: the option's label."),
        "key": text("press: Enter, Control+A, ..."),
        "top": number("scroll: the scroll top in pixels."),
        "check": {"type": ["string", "object"], "description": "assert: `visible`, `hidden` or `{CHECK: expected}`."},
        "variable": text("capture: the variable's name."),
        "disabled": flag("Replay skips it. It keeps its number, and captures nothing."),
        "effects": evidence("What the step set off at recording, which replay waits for, and its `outcome`, which replay expects."),
        "context": evidence("The `url` and `title` of the page that it was recorded on."),
        "picture": evidence("The `id` and size of the screenshot that it was recorded with."),
    });
    let action = actions::schema::action();
    for name in ["keys", "files", "pattern", "dialog", "timeout_ms", "healing", "ignore_outcome"] {
        properties[name] = action["properties"][name].clone();
    }
    described(schema(&["action"], properties), "A step as a case stores it.")
}
