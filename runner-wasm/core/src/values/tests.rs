use std::cell::Cell;

use cuecast_protocol::{Failure, FailureKind, MASK};

use super::*;

fn expand(values: &mut Values, source: &str) -> Result<String, Failure> {
    let count = Cell::new(0u128);
    values.expand(&Template::new(source), || {
        count.set(count.get() + 1);
        Entropy { now: 1_700, random: format!("{:x}{}", count.get(), "abcdef0123456789abcdef012345678") }
    })
}

#[test]
fn a_generated_value_stays_the_same_within_a_case_and_differs_by_label() {
    let text = expand(&mut Values::default(), "{{$unique}} {{$unique:b}} {{$unique}} {{$timestamp}}");
    assert_eq!(text.unwrap(), "u1abcdef01 u2abcdef01 u1abcdef01 1700");
}

#[test]
fn an_unknown_name_is_refused() {
    let failure = expand(&mut Values::default(), "{{order}}").unwrap_err();
    assert_eq!(failure.message.to_string(), "{{order}} is not defined. Write {{{{ for literal braces.");
}

#[test]
fn page_text_that_shows_a_used_value_refers_to_it() {
    let mut values = Values::default();
    expand(&mut values, "{{$unique}}").unwrap();
    values.capture("order", "1042".into());
    values.capture("count", "3".into());
    let generalised = |text| values.generalise(text, &[]).source().to_owned();
    assert_eq!(generalised("Teau1abcdef01 订单1042 {{x}}"), "Tea{{$unique}} 订单{{order}} {{{{x}}");
    assert_eq!(generalised("Order 10421, page 3"), "Order 10421, page 3");
    assert_eq!(generalised("3"), "3");
    assert_eq!(values.generalise("3", &["{{count}}".into()]).source(), "{{count}}");
}

#[test]
fn a_secret_goes_only_to_the_origin_that_it_was_saved_for() {
    let mut values = Values::default();
    let template = values.learn_secret("fig-Harbour-12", "http://localhost:3000");
    assert!(values.check_destination(&template, "http://localhost:3000").is_ok());
    assert_eq!(
        values.check_destination(&template, "http://localhost:3001").unwrap_err().kind,
        FailureKind::NotAllowed
    );
}

#[test]
fn a_secret_spelt_out_in_a_value_becomes_a_reference() {
    let mut values = Values::default();
    values.learn_secret("fig-Harbour-12", "http://a.test");
    assert_eq!(values.conceal(&Template::new("{{a}} fig-Harbour-12!")).source(), "{{a}} {{secret:1}}!");
}

#[test]
fn the_runner_takes_a_secret_out_of_the_same_places_as_the_server() {
    let mut values = Values::default();
    values.learn_secret("fig-Harbour-12", "http://a.test");
    let step = |pattern: &str, question: &str| -> Step {
        let written = serde_json::json!({
            "action": "capture", "variable": "a", "pattern": pattern, "dialog_says": question,
        });
        serde_json::from_value(written).unwrap()
    };
    let mut recorded = step("fig-Harbour-12 (.+)", "Revoke fig-Harbour-12?");
    values.conceal_step(&mut recorded);
    assert_eq!(recorded, step("•••••• (.+)", "Revoke {{secret:1}}?"));
}

#[test]
fn a_word_is_masked_once_it_has_been_typed_unless_the_page_said_it_first() {
    let value = Template::new("{{secret:1}}");
    let target = cuecast_protocol::Target::Locator(Box::default());
    let steps =
        [cuecast_protocol::Action::Fill { target, value: value.clone(), keys: false, held: None }.into()];
    for (page, afterwards) in [("Sign in", MASK), ("Tulip shop", "tulip")] {
        let (mut values, origins) = (Values::default(), Vec::new());
        let secret = Secret { name: "1".into(), value: PlainSecret::new("tulip"), origins };
        values.begin_case(BTreeMap::new(), vec![secret], "/", &steps);
        assert_eq!(values.mask("tulip"), "tulip");
        values.vocabulary.note(page);
        values.begin_typing(&value);
        assert_eq!(values.mask("tulip"), afterwards);
    }
}

#[test]
fn a_value_that_holds_a_word_which_is_a_password_too_stays_as_it_was_typed() {
    let mut values = Values::default();
    values.learn_secret("12345678", "http://a.test");
    values.learn_secret("fig-Harbour-12", "http://a.test");
    assert!(!values.is_secret_again("12345678") && values.is_secret_again("fig-Harbour-12"));
    assert_eq!(values.conceal(&Template::new("Order 12345678")).source(), "Order 12345678");
    values.begin_case(BTreeMap::new(), Vec::new(), "/", &[]);
    assert!(values.is_secret_again("Bearer fig-Harbour-12"));
}

#[test]
fn a_token_in_a_url_becomes_a_secret_for_that_origin() {
    let mut values = Values::default();
    let url =
        values.learn_secrets_in_url(&Template::new("/in/{{id}}?token=k-5581-quartz&a=1"), "http://a.test");
    assert_eq!(url.source(), "/in/{{id}}?token={{secret:1}}&a=1");
    assert_eq!(values.learnt_secrets()[0].origins, ["http://a.test"]);
}

#[test]
fn an_earlier_cases_secret_stays_masked() {
    let mut values = Values::default();
    values.learn_secret("fig-Harbour-12", "http://a.test");
    values.begin_case(BTreeMap::new(), Vec::new(), "/", &[]);
    assert_eq!(values.redactor().redact("fig-Harbour-12"), "••••••");
    assert!(expand(&mut values, "{{secret:1}}").is_err());
}
