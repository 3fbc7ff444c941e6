//! The case that the demo records, in the words that an agent would use.

use serde_json::{Value, json};

use super::shop::{PASSWORD, USERNAME};

pub const CASE_NAME: &str = "Add, find and delete a product";

const PRODUCT: &str = "Jasmine pearls, 80 g";

/// Each stage's title and its actions.
pub fn stages() -> [(&'static str, Vec<Value>); 4] {
    [
        ("Sign in", sign_in()),
        ("Add a product", add_product()),
        ("Search for it", search()),
        ("Delete it", delete_product()),
    ]
}

fn sign_in() -> Vec<Value> {
    vec![fill("Username", USERNAME), fill("Password", PASSWORD), click("button", "Sign in")]
}

fn add_product() -> Vec<Value> {
    vec![
        click("link", "New product"),
        fill("Name", PRODUCT),
        json!({ "action": "select", "target": { "label": "Category" }, "value": "Tea" }),
        fill("Price", "14.50"),
        fill("Stock", "40"),
        json!({ "action": "check", "target": { "label": "Published" } }),
        click("button", "Save product"),
        expect(json!({ "role": "status" }), &format!("Saved {PRODUCT}.")),
    ]
}

fn search() -> Vec<Value> {
    vec![
        fill("Search products", "tea"),
        json!({ "action": "press", "target": { "label": "Search products" }, "value": "Enter" }),
        expect(json!({ "role": "main" }), "3 products"),
    ]
}

fn delete_product() -> Vec<Value> {
    let row = json!({ "role": "row", "has_text": PRODUCT });
    vec![
        json!({ "action": "click", "target": { "role": "button", "name": "Delete", "within": row } }),
        click("button", "Delete product"),
        expect(json!({ "role": "status" }), &format!("Deleted {PRODUCT}.")),
    ]
}

fn fill(label: &str, value: &str) -> Value {
    json!({ "action": "fill", "target": { "label": label }, "value": value })
}

fn click(role: &str, name: &str) -> Value {
    json!({ "action": "click", "target": { "role": role, "name": name } })
}

fn expect(target: Value, text: &str) -> Value {
    json!({ "action": "assert_text", "target": target, "value": text })
}
