use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::test_page::{marked, page};

fn text(html: &str) -> String {
    visible_text(page(html).root())
}

#[test]
fn blocks_are_separated_and_inline_elements_are_not() {
    assert_eq!(text("<p> To<b>tal</b>\n due</p><table><tr><td>4<td>2</table>a<br>b"), "Total due 4 2 a b");
}

#[test]
fn text_that_nobody_can_see_is_left_out() {
    for hidden in [
        "<p hidden>no</p>",
        "<p style='visibility:hidden'>no</p>",
        "<div style='height:0px;overflow:hidden'><p>no</p></div>",
        "<details>no</details>",
        "<textarea>no</textarea>",
        "<iframe>no</iframe>",
    ] {
        assert_eq!(text(&format!("{hidden}yes")), "yes", "{hidden}");
    }
}

#[test]
fn a_positioned_element_escapes_a_clip_that_is_not_its_containing_block() {
    let clipped = |style: &str| {
        text(&format!("<div style='height:0px;overflow:hidden;{style}'><p style='position:absolute'>out"))
    };
    assert_eq!((clipped(""), clipped("position:relative")), ("out".into(), String::new()));
}

#[test]
fn a_button_input_shows_its_caption_and_a_select_only_its_choice() {
    let html =
        "<input type=submit value=Send><input value=typed><select><option>Red<option selected>Blue</select>";
    assert_eq!(text(html), "Send Blue");
}

#[test]
fn normalising_removes_what_a_reader_does_not_notice() {
    for (written, normal) in [
        ("  Log\u{a0} OUT ", "log out"),
        ("提 交", "提交"),
        ("导出 Excel", "导出excel"),
        ("Ein\u{ad}stel\u{200b}lungen", "einstellungen"),
        ("\u{e61a} Search", "search"),
        ("名称：（ＩＤ）", "名称:(id)"),
    ] {
        assert_eq!(normalise(written), normal);
    }
}

#[test]
fn generated_content_keeps_its_strings_and_drops_its_images() {
    let dom = page(r#"<p it before='a\"b" url("x/y.png") "c" / "alt'>"#);
    let expected = Generated { shown: "a\"bc".into(), alternative: Some("alt".into()) };
    assert_eq!(generated(marked(&dom), Side::Before), Some(expected));
}

#[test]
fn an_identifier_splits_at_punctuation_digits_and_humps() {
    assert_eq!(words("user[newPassword2]-URL"), ["user", "new", "password", "url"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn normalising_twice_changes_nothing_more(text in "[aZ 提：\u{ad}\u{a0}\u{e001}İ]{0,12}") {
        prop_assert_eq!(normalise(&normalise(&text)), normalise(&text));
    }

    #[test]
    fn the_index_agrees_with_reading_each_element_alone(html in "(<p>|</p>|<b>|</b>|<i hidden>|</i>|<br>|a| ){0,16}") {
        let dom = page(&html);
        let index = TextIndex::new(dom.root());
        for node in dom.elements() {
            prop_assert_eq!(index.of(node), visible_text(node));
        }
    }
}
