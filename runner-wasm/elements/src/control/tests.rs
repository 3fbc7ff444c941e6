use super::*;
use crate::dom::{Dom, Handle};
use crate::question::{Field, FieldKind};
use crate::test_page::{marked, page};

/// An element's id, or else its tag.
fn called(dom: &Dom, handle: Handle) -> String {
    let node = dom.by_handle(handle).unwrap();
    node.attribute("id").unwrap_or(node.tag()).to_owned()
}

fn control(html: &str) -> Control {
    let dom = page(html);
    control_of(marked(&dom), &Names::new(&dom))
}

fn field(html: &str) -> Option<Field> {
    control(html).field
}

/// The surfaces, and after a minus what to avoid.
fn reach(html: &str) -> String {
    let (dom, control) = (page(html), control(html));
    let surfaces = control.surfaces.iter().map(|handle| called(&dom, *handle));
    let avoid = control.avoid.iter().map(|handle| format!("-{}", called(&dom, *handle)));
    surfaces.chain(avoid).collect::<Vec<_>>().join(" ")
}

fn meant(html: &str) -> String {
    let dom = page(html);
    called(&dom, meant_by_pointer(marked(&dom), &Names::new(&dom)).handle())
}

#[test]
fn a_checkbox_is_operated_through_its_label_but_not_through_a_link_in_it() {
    assert_eq!(
        reach("<label><input it type=checkbox>I accept the <a href=#>terms</a></label>"),
        "input label -a"
    );
    assert_eq!(reach("<input it id=c type=checkbox hidden><label for=c>Gift</label>"), "label");
}

#[test]
fn a_text_field_is_not_operated_through_a_label_beside_it() {
    assert_eq!(reach("<label for=f>Town</label><input it id=f>"), "f");
}

#[test]
fn a_wrapper_that_holds_another_control_is_no_surface() {
    let input = "<input it role=combobox>";
    assert_eq!(reach(&format!("<span style='cursor:pointer'>{input}<b>Oslo</b></span>")), "input span");
    assert_eq!(reach(&format!("<span style='cursor:pointer'>{input}<button>Go</button></span>")), "input");
}

#[test]
fn a_loading_mask_inside_a_widget_is_avoided() {
    let mask = "<b id=veil class=loading-mask style='position:absolute'></b>";
    assert_eq!(
        reach(&format!("<span style='cursor:pointer'><input it role=combobox>{mask}</span>")),
        "input span -veil"
    );
}

#[test]
fn a_button_is_operated_only_through_itself() {
    assert_eq!(
        reach(
            "<span><button it><i class=icon-delete></i>Bin</button><b style='position:absolute'></b></span>"
        ),
        "button"
    );
}

#[test]
fn the_controls_in_a_row_are_avoided_but_the_link_that_fills_a_menu_item_is_not() {
    let cells = "<td><input type=checkbox><td>Nails<td><button>Drop</button><b onclick=f()>Copy</b>";
    assert_eq!(reach(&format!("<table><tr it>{cells}</table>")), "tr -input -button -b");
    assert_eq!(reach("<li it role=menuitem><a href=#>Stock</a></li>"), "li");
    assert_eq!(reach("<span it role=button><button>Attach</button></span>"), "span");
}

#[test]
fn an_open_tree_item_is_operated_through_its_first_line() {
    let header = "<p style='cursor:pointer'><i class=icon-arrow></i><b>Depot</b></p>";
    let html = format!("<div it role=treeitem>{header}<ul role=group><li role=treeitem>Bay</ul></div>");
    assert_eq!(reach(&html), "p div -i -li");
}

#[test]
fn a_select_does_not_reach_into_the_clickable_card_or_the_form_row_around_it() {
    let select = "<span class=select style='cursor:pointer'><input it id=f role=combobox></span>";
    assert_eq!(reach(&format!("<div style='cursor:pointer'><b>Order 7</b>{select}</div>")), "f span");
    assert_eq!(
        reach(&format!("<i style='cursor:pointer' class=select><label for=f>A</label>{select}</i>")),
        "f span"
    );
}

#[test]
fn being_disabled_reaches_a_controls_parts_and_labels() {
    for (html, enabled) in [
        ("<button disabled><b it>Pay</b></button>", false),
        ("<div aria-disabled=true><a it href=#>Pay</a></div>", false),
        ("<div inert><button it>Pay</button></div>", false),
        ("<label><input type=radio disabled><b it>Air</b></label>", false),
        ("<fieldset disabled><input it></fieldset>", false),
        ("<fieldset disabled><a it href=#>Help</a></fieldset>", true),
        ("<label><input type=radio disabled><a it href=#>Why?</a></label>", true),
    ] {
        assert_eq!(control(html).enabled, enabled, "{html}");
    }
}

#[test]
fn a_field_is_found_from_its_label_its_content_or_a_wrapper_that_holds_it_alone() {
    for (html, kind) in [
        ("<label><b it>Note</b><textarea></textarea></label>", Some(FieldKind::TextArea)),
        ("<div it><input type=hidden><input type=date></div>", Some(FieldKind::Picker)),
        ("<div contenteditable><p it>Draft</p></div>", Some(FieldKind::RichText)),
        ("<div it role=button>Attach<input type=file hidden></div>", Some(FieldKind::File)),
        ("<button role=switch><b it>On</b></button>", Some(FieldKind::Checkbox)),
        ("<div it><input><input></div>", None),
        ("<input it type=submit>", None),
    ] {
        assert_eq!(field(html).map(|field| field.kind), kind, "{html}");
    }
}

#[test]
fn the_checked_state_is_native_or_by_aria() {
    assert_eq!(field("<input it type=checkbox checked>").unwrap().checked, Some(true));
    assert_eq!(field("<div it role=radio aria-checked=true>A</div>").unwrap().checked, Some(true));
    assert_eq!(field("<div it role=switch>A</div>").unwrap().checked, Some(false));
    assert_eq!(field("<input it>").unwrap().checked, None);
}

#[test]
fn a_credential_is_known_by_its_label_its_hint_or_the_text_before_it() {
    let is_credential = |html: &str| field(html).unwrap().is_credential;
    for html in [
        "<label>API key <input it></label>",
        "<label for=a>Private key</label><textarea it id=a></textarea>",
        "<input it placeholder=短信验证码>",
        "<div><label>访问令牌</label><div><input it placeholder=请输入></div></div>",
        "<span>CVV</span> * <input it>",
    ] {
        assert!(is_credential(html), "{html}");
    }
    for html in [
        "<h1>Reset password</h1><input it placeholder=Email>",
        "Token <input><input it>",
        "<label>Token name <input it></label>",
        "<input it type=search aria-label=Token>",
    ] {
        assert!(!is_credential(html), "{html}");
    }
}

#[test]
fn a_password_is_known_by_its_type_its_autocomplete_value_or_a_word_of_its_name() {
    let is_credential = |attributes: &str| field(&format!("<input it {attributes}>")).unwrap().is_credential;
    for attributes in [
        "type=password",
        "autocomplete='section-a new-password'",
        "name=user[oldPwd]",
        "id=password2",
        "name=newpasswd",
        "name=登录密码",
    ] {
        assert!(is_credential(attributes), "{attributes}");
    }
    for attributes in ["name=passenger", "name=passport", "id=compass", "type=checkbox name=show_password"] {
        assert!(!is_credential(attributes), "{attributes}");
    }
}

#[test]
fn the_guarded_texts_are_the_elements_whose_text_is_the_name() {
    let html = "<label for=c><b id=word>Gift</b></label><p>Other</p><input it id=c type=checkbox>";
    let guarded_texts: Vec<_> =
        control(html).guarded_texts.iter().map(|each| called(&page(html), each.handle)).collect();
    assert_eq!(guarded_texts, ["word"]);
}

#[test]
fn a_pointer_on_a_part_of_a_control_means_the_control() {
    assert_eq!(meant("<button><svg><path it></path></svg></button>"), "button");
    assert_eq!(meant("<label><input type=checkbox><b it>Gift</b></label>"), "input");
    assert_eq!(meant("<div role=option><b it>Oslo</b><i>Norway</i></div>"), "div");
    assert_eq!(meant("<div style='cursor:pointer'><b it>Copy</b></div>"), "div");
    assert_eq!(meant("<div contenteditable><p it>Draft</p></div>"), "div");
}

#[test]
fn a_pointer_on_one_of_several_parts_means_that_part() {
    assert_eq!(meant("<div style='cursor:pointer'><p>Nails</p><p it>Remove</p></div>"), "p");
    assert_eq!(meant("<div role=treeitem><i it class=icon></i><b>Depot</b></div>"), "i");
    assert_eq!(meant("<div role=tab>Orders<i it class=icon-close></i></div>"), "i");
    assert_eq!(meant("<label><input type=checkbox>Read the <a href=#><b it>terms</b></a></label>"), "a");
    assert_eq!(meant("<span><input type=password><i it class=icon-eye></i></span>"), "i");
    assert_eq!(meant("<p>Total <svg><path it></path></svg></p>"), "svg");
}
