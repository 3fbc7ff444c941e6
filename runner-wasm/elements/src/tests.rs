//! Whole questions and answers: reading, and what becomes of secrets.

use cuecast_protocol::{MASK, PlainSecret, Selector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::dom::Node;
use crate::redact::Redactor;
use crate::test_page::{description, marked, page};

const SECRET: &str = "kiwi-Anchor-5512";

fn ask(html: &str, question: Question) -> Answer {
    answer(&description(html), &Ask { question, secrets: vec![PlainSecret::new(SECRET)] })
}

fn handle(html: &str) -> Handle {
    marked(&page(html)).handle()
}

fn read(html: &str) -> Reading {
    match ask(html, Question::Content(ContentQuestion::Read { handle: Some(handle(html)) })) {
        Answer::Reading(reading) => reading,
        other => panic!("{other:?}"),
    }
}

fn outline(html: &str) -> String {
    format!("{:?}", ask(html, Question::Content(ContentQuestion::Outline { within: None })))
}

#[test]
fn a_reading_has_the_text_as_it_is_spelt_and_as_it_is_shown() {
    let reading = read("<p it style='text-transform:capitalize'>it's  paid</p>");
    assert_eq!(
        (reading.text.as_str(), reading.transformed_text.as_deref()),
        ("it's paid", Some("It's Paid"))
    );
    assert_eq!(read("<p it style='text-transform:uppercase'>OK</p>").transformed_text, None);
}

#[test]
fn a_reading_has_the_unmasked_value_of_its_field() {
    assert_eq!(
        read(&format!("<label it>Key<input type=password value={SECRET}></label>")).value.unwrap(),
        SECRET
    );
    assert_eq!(read("<select it><option>S<option value=m selected>Medium</select>").value.unwrap(), "Medium");
    let editor =
        "<div it contenteditable>\n <p>One&nbsp;<b>two</b></p>\n <p><br></p><p>Three<br>four<br></p></div>";
    assert_eq!(read(editor).value.unwrap(), "One two\n\nThree\nfour");
}

#[test]
fn a_reading_lists_the_visible_frames_inside() {
    assert_eq!(
        read("<div it><iframe></iframe><iframe hidden></iframe></div><iframe></iframe>").frames,
        [Handle(4)]
    );
}

#[test]
fn the_smallest_element_that_shows_a_secret_is_painted_over() {
    for html in [
        "<input it type=password>",
        "<input it name=passwd value=other>",
        "<textarea it>key: kiwi-Anchor-5512</textarea>",
        "<input it placeholder=kiwi-Anchor-5512>",
        "<p>Key <b it>kiwi-Anchor-5512</b></p><p hidden>kiwi-Anchor-5512</p>",
        "<p it after=kiwi-Anchor-5512>Key</p>",
        "<p it style='text-transform:uppercase'>kiwi-Anchor-5512</p>",
        "<p it style='text-transform:capitalize'>x<i></i>kiwi-anchor-5512</p>",
        "<p it>kiwi-An<wbr>chor<i hidden>x</i>-5512</p>",
    ] {
        let html = format!("<h1>Keys</h1><input value=plain>{html}");
        assert_eq!(
            ask(&html, Question::Content(ContentQuestion::Masks)),
            Answer::Masks(vec![marked(&page(&html)).rect()]),
            "{html}"
        );
    }
}

#[test]
fn every_part_of_a_split_secret_is_painted_over() {
    let html = "<p><b>kiwi-</b><b>Anchor</b></p><p><b>-5512</b> <i>copied</i></p>";
    let parts = page(html).elements().filter(|node| node.tag() == "b").map(Node::rect).collect();
    assert_eq!(ask(html, Question::Content(ContentQuestion::Masks)), Answer::Masks(parts));
}

#[test]
fn a_password_that_nobody_has_been_told_of_is_masked_in_its_field_and_its_echo() {
    let outline =
        outline("<input name=pwd value=1234><input type=password value=lime-Bridge><p>Typed lime-Bridge");
    assert!(!outline.contains("1234") && !outline.contains("lime"), "{outline}");
    assert_eq!(outline.matches(MASK).count(), 3);
}

#[test]
fn a_secret_of_digits_is_not_seen_in_a_pager() {
    let pager: String = (1..=9).map(|number| format!("<li>{number}")).collect();
    let redactor = Redactor::new(&[PlainSecret::new("12345678")]);
    assert_eq!(redact::find_in_page(&redactor, &page(&pager)), []);
}

#[test]
fn a_query_matches_the_page_as_it_is_and_is_answered_masked() {
    let html = format!("<button it>Revoke {SECRET}</button>");
    let selector = Selector::Text(format!("Revoke {SECRET}"));
    let Answer::Matches(matches) = ask(&html, Question::Search { selector, has_text: None, within: None })
    else {
        panic!("a search is answered with matches")
    };
    assert_eq!(matches.handles, [handle(&html)]);
    assert!(matches.shortlist[0].description.to_string().contains(&format!("Revoke {MASK}")));
}

#[test]
fn a_located_control_has_the_guarded_texts_and_options_of_the_unmasked_page() {
    let html = format!("<label for=k>For {SECRET}</label><select it id=k><option>{SECRET}</select>");
    let Answer::Subject(subject) =
        ask(&html, Question::Identify { handle: handle(&html), purpose: Purpose::Itself })
    else {
        panic!("the select is in the page")
    };
    let located =
        ask(&html, Question::Locate { evidence: Box::new(subject.evidence), healing: Healing::Off });
    let Answer::Located(Located::Exact(control)) = located else { panic!("{located:?}") };
    let dom = page(&html);
    let label = dom.elements().find(|node| node.tag() == "label").unwrap();
    assert!(control.guarded_texts.contains(&control::guarded_text(label)));
    assert_eq!(control.field.unwrap().options[0].label, SECRET);
}

#[test]
fn a_handle_that_is_not_in_the_page_is_gone() {
    assert_eq!(ask("<p>One</p>", Question::Inspect { handle: Handle(99) }), Answer::Gone);
    assert_eq!(
        ask("<p>One</p>", Question::Content(ContentQuestion::Outline { within: Some(Handle(99)) })),
        Answer::Gone
    );
}

fn describing(nodes: &str) -> String {
    format!(r#"{{"url":"","title":"","viewport":[9,9],"scroll":[0,0],"nodes":[{nodes}]}}"#)
}

#[test]
fn a_description_that_is_no_tree_is_unreadable() {
    for nodes in [
        "",
        r#"[1,"html",1]"#,
        r#"[0,"html",1],[0,"text"],[1,"p",2]"#,
        r#"[0,"html",1],[0,"p",2],[0,"p",3],[1,"b",4]"#,
    ] {
        let answer = answer(
            &describing(nodes),
            &Ask { question: Question::Content(ContentQuestion::Masks), secrets: Vec::new() },
        );
        assert_eq!(answer, Answer::Unreadable("the description is not a tree".into()), "{nodes}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let element =
        |at: usize| format!(r#"[{},"div",{},1,[0,0,9,9],["role","button"]]"#, at.saturating_sub(1), at + 1);
    let description = describing(&(0..3000).map(element).collect::<Vec<_>>().join(","));
    let answer =
        answer(&description, &Ask { question: Question::Inspect { handle: Handle(2) }, secrets: Vec::new() });
    assert!(matches!(answer, Answer::Control(_)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn no_part_of_a_split_secret_reaches_an_outline_or_evidence(
        joints in prop::collection::vec("|||<b>|</b>|<wbr>|<div>|</div>|<!---->|\u{200b}", SECRET.len()),
    ) {
        let split: String = SECRET.chars().zip(joints).map(|(letter, joint)| format!("{letter}{joint}")).collect();
        let html = format!("<table><tr><td>{split}<td><button it title={SECRET}>Go</button></table>");
        let mut masked = page(&html);
        redact::mask(&mut masked, &Redactor::new(&[PlainSecret::new(SECRET)]));
        prop_assert_eq!(text::normalise(&text::visible_text(masked.root())), format!("{MASK} go"));
        let subject = ask(&html, Question::Identify { handle: handle(&html), purpose: Purpose::Pointer });
        let said = format!("{subject:?} {}", outline(&html));
        prop_assert!(!said.contains("kiwi") && !said.contains("Anchor") && !said.contains("-5512"), "{}", said);
    }
}
