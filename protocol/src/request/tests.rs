use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn fill(syntax: Syntax, source: &str, value: &str) -> Option<String> {
    syntax.fill(&Template::new(source), |_| Ok(value.to_owned()), |_| ()).ok()
}

fn post(mut fields: Value) -> HttpRequest {
    (fields["method"], fields["url"]) = (json!("POST"), json!("/"));
    serde_json::from_value(fields).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_value_is_read_back_as_the_text_that_it_was(value in "x[\"'\\\\&=+%/?#\\[\\](){}$.,: \n茶a1]{0,12}") {
        let body = fill(Syntax::Json, r#"{"a": "\"{{v}}", "b": {{v}}}"#, &value).unwrap();
        let json: Value = serde_json::from_str(&body).unwrap();
        prop_assert_eq!(&json, &json!({"a": format!("\"{value}"), "b": value}));

        let url = url::Url::parse(&fill(Syntax::Url, "http://a.test/{{v}}/b?c={{v}}", &value).unwrap()).unwrap();
        prop_assert_eq!(url.path_segments().unwrap().count(), 2);
        prop_assert_eq!(url.query_pairs().into_owned().collect::<Vec<_>>(), [("c".to_owned(), value.clone())]);

        let form = fill(Syntax::Form, "c={{v}}", &value).unwrap();
        prop_assert_eq!(Some(form.as_str()), url.query());

        let rows = json!([{"name": "other", "id": 1}, {"name": value, "id": 2}]);
        for path in ["$[?@.name == '{{v}}'].id", r#"$[?@.name == "{{v}}"].id"#, "$[?@.name == {{v}}].id"] {
            let path = ReplyPath::parse(&fill(Syntax::JsonPath, path, &value).unwrap()).unwrap();
            prop_assert_eq!(path.pick("", Some(&rows)), [json!(2)]);
        }
        let pattern = ReplyPath::parse(&fill(Syntax::Pattern, r"<{{v}}>(\d)", &value).unwrap()).unwrap();
        prop_assert_eq!(pattern.pick(&format!("<other>1<{value}>2"), None), [json!("2")]);
    }
}

#[test]
fn outside_quotes_only_a_number_or_a_constant_stays_bare() {
    for (value, written) in [("17", "[17]"), ("true", "[true]"), ("007", r#"["007"]"#), ("[1]", r#"["[1]"]"#)]
    {
        assert_eq!(fill(Syntax::Json, "[{{v}}]", value).unwrap(), written);
    }
}

#[test]
fn a_variable_at_the_start_of_a_url_may_be_its_origin() {
    assert_eq!(fill(Syntax::Url, "{{v}}/a/{{v}}", "http://b:1").unwrap(), "http://b:1/a/http%3A%2F%2Fb%3A1");
    assert_eq!(fill(Syntax::Url, "http://{{v}}/a", "b:1").unwrap(), "http://b:1/a");
}

#[test]
fn a_value_that_no_escape_keeps_in_its_place_is_refused() {
    for value in ["", ".", ".."] {
        assert_eq!(fill(Syntax::Url, "/orders/{{v}}", value), None);
        assert!(fill(Syntax::Url, "/orders?q={{v}}", value).is_some());
    }
    assert_eq!(fill(Syntax::Header, "{{v}}", "a\r\nb: c"), None);
}

#[test]
fn a_long_id_is_picked_whole() {
    let json = serde_json::from_str(r#"{"数据": {"id": 1873456789012345678}}"#).unwrap();
    assert_eq!(
        ReplyPath::parse("$.数据.id").unwrap().pick("", Some(&json))[0].to_string(),
        "1873456789012345678"
    );
}

#[test]
fn a_request_that_could_not_be_sent_as_written_is_refused() {
    for (fields, field) in [
        (json!({"headers": {"Cookie": "a=b"}}), "headers"),
        (json!({"headers": {"A b": "c"}}), "headers"),
        (json!({"headers": {"A": "b\nc"}}), "headers"),
        (json!({"body": "{name: 1}"}), "body"),
        (json!({"captures": {"id": "data.id"}}), "captures"),
        (json!({"captures": {"id": format!("$[?{}", "(".repeat(8000))}}), "captures"),
        (json!({"expect": [{"path": "$.[", "value": ""}]}), "expect"),
    ] {
        assert_eq!(post(fields).validate().unwrap_err().0, field);
    }
    let good =
        json!({"body": r#"{"a":{{b}}}"#, "captures": {"id": "$[?(@.a == '{{b}}')].id", "n": r"/(\d+)/"}});
    assert_eq!(post(good).validate(), Ok(()));
}
