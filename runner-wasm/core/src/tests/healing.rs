//! The page changes between recording and replay. Replay gets past what a person would, and stops where they would.

use cuecast_protocol::{FailureKind, Step};

use super::app::{App, Run};
use super::markup::{assert_matches, handlers_of, says};
use super::steps::*;
use crate::fake::FakePage;

/// Records on one page and replays on the other. The app must see the same both times. Returns the number of repairs.
#[track_caller]
fn repairs_to_follow(before: &str, after: &str, actions: &[Step], sees: &[&str]) -> usize {
    let app = App::showing(before);
    let steps = app.record(actions.to_vec());
    app.assert_saw(sees);
    app.show(after);
    let run = app.replay(&steps);
    run.assert_passed();
    app.assert_saw(sees);
    run.healed()
}

/// The replay on `after` must fail with no repair, and the page must see nothing.
#[track_caller]
fn refusal(before: &str, after: &str, action: Step, sees: &str) -> Run {
    let app = App::showing(before);
    let steps = app.record([action]);
    app.assert_saw(&[sees]);
    app.show(after);
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), run.healed()), (Some(1), 0));
    app.assert_saw(&[]);
    run
}

fn form(submit: &str) -> String {
    let (back, submit) = (says("Back", "type=button"), says(submit, ""));
    format!("<form><label>Title <input name=title></label>{back}{submit}</form>")
}

fn staff(names: &[&str], attributes: &str) -> String {
    let row = |(name, number)| {
        format!(
            r#"<tr><td>{number}<td>{name}<td>在职<td><button {attributes} onclick="saw('{name}')">停用</button>"#
        )
    };
    let rows: String = names.iter().zip(1..).map(row).collect();
    format!("<table><tr><th>#<th>姓名<th>状态<th>操作{rows}</table>")
}

#[test]
fn healing_can_be_turned_off_for_a_run_or_for_a_step() {
    for (run_heals, step_heals) in [(false, None), (true, Some(false))] {
        let mut app = App::showing(&form("Create"));
        let steps = app.record([Step { healing: step_heals, ..click(button("Create")) }]);
        app.assert_saw(&["Create"]);
        app.show(&form("Add this note"));
        app.settings.healing = run_heals;
        let run = app.replay(&steps);
        assert_eq!((run.failure().kind, run.healed()), (FailureKind::NotFound, 0));
        app.assert_saw(&[]);

        app.settings.healing = true;
        assert_eq!(app.replay(&[Step { healing: None, ..steps[0].clone() }]).healed(), 1);
    }
}

#[test]
fn the_page_gets_its_chance_to_show_the_exact_match_first() {
    let app = App::showing(&form("Create"));
    let steps = app.record([click(button("Create"))]);
    app.assert_saw(&["Create"]);
    let handlers = handlers_of(&(form("Add this note") + &form("Create")));
    app.serve("/", &form("Add this note"), move |page| {
        handlers(page);
        page.after(1_200, |page| page.append("form", &says("Create", "")));
    });
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(run.healed(), 0);
    app.assert_saw(&["Create"]);
}

#[test]
fn a_page_that_has_changed_language_is_followed() {
    let profile = |lang: &str, [heading, nickname, clear, keep]: [&str; 4]| {
        format!(
            "<html lang={lang}><h1>{heading}</h1><form><label>{nickname} <input name=nick></label>\
             <button type=reset>{clear}</button><button>{keep}</button></form>"
        )
    };
    let submits =
        |page: &FakePage| page.on("click", "button:not([type])", |page| page.saw(page.value("input")));
    let app = App::new(&profile("zh-CN", ["个人资料", "昵称", "清空", "保存"]), submits);
    let steps = app.record([fill(label("昵称"), "Yun"), click(button("保存"))]);
    app.assert_saw(&["Yun"]);
    app.serve("/", &profile("en", ["Profile", "Nickname", "Clear", "Save"]), submits);
    let run = app.replay(&steps);
    run.assert_passed();
    assert_eq!(run.healed(), 2);
    app.assert_saw(&["Yun"]);
}

#[test]
fn a_button_that_became_a_link_and_a_count_that_changed_are_the_same_controls() {
    let nav = |reports: &str, todo: u8, done: u8| {
        format!(
            r##"<nav>{reports}<a href="#todo" onclick="saw('todo')">待办 ({todo})</a><a href="#done">已办 ({done})</a></nav>"##
        )
    };
    let (before, after) = (
        nav(&says("Reports", ""), 4, 9),
        nav(r##"<a href="#reports" onclick="saw('Reports')">Reports</a>"##, 17, 4),
    );
    let actions = [click(button("Reports")), click(role("link", "待办 (4)"))];
    assert_eq!(repairs_to_follow(&before, &after, &actions, &["Reports", "todo"]), 2);
}

#[test]
fn a_row_is_followed_through_sorting_and_lost_attributes_with_no_repair() {
    let before = staff(&["张伟", "王芳", "李娜"], "data-testid=suspend class=css-1x9fq2");
    let after = staff(&["李娜", "王芳芳", "张伟", "王芳"], "");
    assert_eq!(repairs_to_follow(&before, &after, &[click(in_row("王芳", button("停用")))], &["王芳"]), 0);
}

#[test]
fn a_nameless_icon_button_is_followed_to_its_new_place() {
    let icon = |name| format!(r#"<button onclick="saw('{name}')"><i class="fa fa-{name}"></i></button>"#);
    let (before, after) = (["print", "copy", "ban"].map(icon), ["copy", "ban", "link", "print"].map(icon));
    let actions = [click(css("button:has(.fa-copy)"))];
    assert_eq!(repairs_to_follow(&before.concat(), &after.concat(), &actions, &["copy"]), 0);
}

#[test]
fn a_twin_that_appears_in_another_section_is_passed_over() {
    let members = format!("<section><h2>Members</h2>{}</section>", says("Invite", ""));
    let both = format!(
        r#"<section><h2>Guests</h2><button onclick="saw('guest')">Invite</button></section>{members}"#
    );
    assert_eq!(repairs_to_follow(&members, &both, &[click(button("Invite"))], &["Invite"]), 0);
}

#[test]
fn a_field_with_no_label_is_known_by_its_caption() {
    let field = |name| format!(r#"<div><span>{name}</span><div><input oninput="saw('{name}')"></div></div>"#);
    let (before, after) = (["长", "宽", "高"].map(field), ["重量", "高", "长", "宽"].map(field));
    let actions = [fill(css("div:nth-of-type(2) > div > input"), "5")];
    assert_eq!(repairs_to_follow(&before.concat(), &after.concat(), &actions, &["宽"]), 0);
}

#[test]
fn a_row_that_is_gone_is_not_replaced_by_its_neighbour() {
    let (before, after) = (staff(&["张伟", "王芳", "李娜"], ""), staff(&["张伟", "李娜"], ""));
    let run = refusal(&before, &after, click(in_row("王芳", button("停用"))), "王芳");
    assert_matches(run.message(), r#"there is no row "王芳""#);
}

#[test]
fn the_only_row_is_still_a_particular_row() {
    refusal(&staff(&["张伟"], ""), &staff(&["李娜"], ""), click(button("停用")), "张伟");
}

#[test]
fn the_button_that_slid_into_its_place_is_not_taken() {
    let [preview, send] = ["Preview", "Send"].map(|name| says(name, "class=action"));
    let (before, after) = (format!("<footer>{preview}{send}</footer>"), format!("<footer>{send}</footer>"));
    refusal(&before, &after, click(button("Preview")), "Preview");
}

#[test]
fn the_same_id_does_not_outweigh_the_opposite_meaning() {
    refusal(&says("启用", "id=state"), &says("禁用", "id=state"), click(button("启用")), "启用");
}

#[test]
fn a_submit_button_that_now_destroys_or_does_more_is_not_healed() {
    for (before, after) in [("Update", "Remove"), ("Archive", "Archive all")] {
        refusal(&form(before), &form(after), click(button(before)), before);
    }
}

#[test]
fn a_dialogs_button_is_not_found_outside_the_dialog() {
    let html = r#"<button id=transfer onclick="saw('asked')">Transfer</button><button onclick="saw('page')">OK</button>
        <div id=sheet role=dialog aria-label="Confirm transfer" hidden><button onclick="saw('dialog')">OK</button></div>"#;
    let app = App::new(html, move |page| {
        handlers_of(html)(page);
        page.on("click", "#transfer", |page| page.remove_attribute("#sheet", "hidden"));
    });
    let steps = app.record([click(button("Transfer")), click(within(role("dialog", ""), button("OK")))]);
    app.assert_saw(&["asked", "dialog"]);
    app.show(html);
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), run.healed()), (Some(2), 0));
    app.assert_saw(&["asked"]);
}

#[test]
fn an_option_that_is_gone_is_not_replaced_by_a_like_one() {
    let sizes = |last| format!("<select aria-label=Size><option>1 kg<option>{last}</select>");
    let tells = |page: &FakePage| page.on("change", "select", |page| page.saw(page.value("[selected]")));
    let app = App::new(&sizes("5 kg"), tells);
    let steps = app.record([select(label("Size"), "5 kg")]);
    app.assert_saw(&["5 kg"]);
    app.serve("/", &sizes("50 kg"), tells);
    let run = app.replay(&steps);
    assert_eq!((run.failed_step(), run.healed()), (Some(1), 0));
    assert_matches(run.message(), "no such option");
    app.assert_saw(&[]);
}

#[test]
fn a_field_that_is_gone_is_not_replaced_by_its_sibling() {
    let phone = |kind| format!(r#"<label>{kind} phone <input type=tel oninput="saw('{kind}')"></label>"#);
    refusal(&(phone("Home") + &phone("Work")), &phone("Work"), fill(label("Home phone"), "1"), "Home");
}
