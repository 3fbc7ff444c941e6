//! The content script's wasm: the questions about a page's content, answered in its own frame.

use wasm_bindgen::prelude::wasm_bindgen;

/// Answers `ask` about the frame that the probe wrote `description` of. All three are JSON.
#[wasm_bindgen]
pub fn answer(description: &str, ask: &str) -> String {
    cuecast_elements::answer_json(description, ask)
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use serde_json::{Value, json};
    use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

    wasm_bindgen_test_configure!(run_in_browser);

    fn ask(description: &str, question: Value) -> Value {
        serde_json::from_str(&super::answer(
            description,
            &json!({ "question": question, "secrets": [] }).to_string(),
        ))
        .unwrap()
    }

    #[wasm_bindgen_test]
    fn a_button_is_read() {
        let nodes = json!([
            [0, "html", 1, 1, [0, 0, 800, 600], []],
            [0, "button", 7, 1, [8, 8, 60, 20], []],
            [1, "保存"]
        ]);
        let page = json!({ "url": "http://a.test/", "title": "", "viewport": [800, 600], "scroll": [0, 0], "nodes": nodes });
        let answer = ask(&page.to_string(), json!({ "Read": { "handle": 7 } }));
        assert_eq!(answer["Reading"]["text"], "保存");
    }

    #[wasm_bindgen_test]
    fn a_broken_description_gets_an_answer_and_not_a_trap() {
        assert!(ask("{", json!("Masks"))["Unreadable"].is_string());
    }
}
