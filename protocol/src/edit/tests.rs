use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::Dependency::*;
use super::*;

fn step(written: Value) -> Step {
    serde_json::from_value(written).unwrap()
}

fn fill(value: &str) -> Step {
    step(json!({"action": "fill", "target": {"locator": {"element": {"name": "Field"}}}, "value": value}))
}

fn click(element: Value) -> Step {
    step(json!({"action": "click", "target": {"locator": {"element": element}}}))
}

fn in_row(name: &str) -> Step {
    click(json!({"name": "Delete", "scopes": [{"kind": "row", "key": [{"text": name}]}]}))
}

fn says(text: &str) -> Step {
    step(json!({"action": "assert", "check": {"text_contains": text}}))
}

fn open(url: &str) -> Step {
    step(json!({"action": "navigate", "url": url}))
}

fn post(body: &str) -> Step {
    step(json!({"action": "request", "method": "POST", "url": "/api", "body": body}))
}

/// The dependency of each of `later`, and what it becomes when it follows.
fn edited(old: Step, new: Step, later: &[Step]) -> (Vec<Option<Dependency>>, Vec<Step>) {
    let edit = ValueEdit::between(0, &old, &new).remove(0);
    let mut steps = [&[new], later].concat();
    let dependencies = edit.dependencies(&mut steps);
    assert_eq!(steps[1..], *later);
    edit.carry(&mut steps, &Vec::from_iter(dependencies.iter().map(|(index, _)| *index)));
    let dependency_of =
        |index| dependencies.iter().find(|(own, _)| *own == index).map(|(_, dependency)| *dependency);
    ((1..steps.len()).map(dependency_of).collect(), steps.split_off(1))
}

#[test]
fn rows_checks_urls_and_requests_follow_an_edited_value_in_their_own_spelling() {
    let matches = |pattern: &str| step(json!({"action": "assert", "check": {"text_matches": pattern}}));
    let later = [
        in_row("Green tea"),
        says("Added Green tea."),
        open("/find?q=Green+tea&a=1"),
        post(r#"{"name": "Green tea"}"#),
        matches("^Green tea$"),
        fill("Green tea"),
    ];
    let (dependencies, steps) = edited(fill("Green tea"), fill(r#"A&"B" (茶) {{n}}"#), &later);
    assert_eq!(dependencies, [Some(Sure); 6]);
    assert_eq!(steps[..2], [in_row(r#"A&"B" (茶) {{n}}"#), says(r#"Added A&"B" (茶) {{n}}."#)]);
    assert_eq!(steps[2], open("/find?q=A%26%22B%22%20%28%E8%8C%B6%29%20{{n}}&a=1"));
    assert_eq!(steps[3], post(r#"{"name": "A&\"B\" (茶) {{n}}"}"#));
    assert_eq!(steps[4], matches(r#"^A\&"B" \(茶\) {{n}}$"#));
}

#[test]
fn a_mention_that_may_be_chance_is_doubtful_and_one_inside_a_word_is_none() {
    let later = [in_row("Green Tea"), in_row("Teapot"), says("{{Tea}}"), in_row("TEA"), in_row("Tea 2")];
    assert_eq!(
        edited(fill("Tea"), fill("Tea 2"), &later).0,
        [Some(Doubtful), None, None, Some(Manual), None]
    );
    let later = [says("1 item"), says("1.50"), says("11"), open("/a?b=%21")];
    assert_eq!(edited(fill("1"), fill("2"), &later).0, [Some(Doubtful), None, None, None]);
    let later = [in_row("乌龙茶"), in_row("冻顶乌龙茶"), says("已删除乌龙茶")];
    assert_eq!(edited(fill("乌龙茶"), fill("红茶"), &later).0, [Some(Sure), Some(Doubtful), Some(Sure)]);
}

#[test]
fn a_value_that_an_earlier_step_showed_is_doubtful() {
    let mut steps = [fill("Oolong"), fill("Sencha"), in_row("Oolong")];
    let edit = ValueEdit::between(1, &fill("Oolong"), &steps[1]).remove(0);
    assert_eq!(edit.dependencies(&mut steps), [(2, Doubtful)]);
}

#[test]
fn a_unique_value_becomes_its_rows_key_and_steps_that_need_the_old_id_are_named() {
    let row = json!({"kind": "row", "key": [{"text": "20", "column": "ID"}], "also": [{"text": "Oolong", "column": "Name"}]});
    let edit = |row: &Value, clues: Value, lacks: usize| {
        click(json!({"name": "Edit", "scopes": [row], "clues": clues, "twins": [{"lacks": [lacks]}]}))
    };
    let later = [
        edit(&row, json!([["address", "/teas/20"], ["icon", "pen"]]), 1),
        open("/teas/20/delete"),
        in_row("20"),
        click(json!({"name": "20", "scopes": [row]})),
        open("/teas/v20"),
    ];
    let (dependencies, steps) = edited(fill("Oolong"), fill("Oolong{{$unique}}"), &later);
    assert_eq!(dependencies, [Some(Sure), Some(Manual), Some(Manual), Some(Manual), None]);
    let row = json!({"kind": "row", "key": [{"text": "Oolong{{$unique}}", "column": "Name"}]});
    assert_eq!(steps[0], edit(&row, json!([["icon", "pen"]]), 0));
}

#[test]
fn a_row_keeps_its_name_when_another_of_its_cells_is_edited() {
    let row = |price: &str| {
        click(json!({"scopes": [{"kind": "row", "key": [{"text": "Oolong"}, {"text": price}]}]}))
    };
    assert_eq!(edited(fill("12.50"), fill("13.00"), &[row("12.50")]).1, [row("13.00")]);
}

#[test]
fn a_recorded_notice_keeps_its_shape_and_a_path_with_the_value_is_learnt_again() {
    let saving = |outcome: Value| Step {
        effects: serde_json::from_value(json!({"outcome": outcome})).unwrap(),
        ..open("/")
    };
    let edit = ValueEdit::between(0, &fill("Oolong"), &fill("Oolong{{$unique}}")).remove(0);
    let mut steps = [
        saving(json!({"notices": ["Oolong saved"]})),
        saving(json!({"requests": [{"path": "/teas/Oolong"}]})),
    ];
    edit.carry(&mut steps, &[]);
    assert_eq!(steps, [saving(json!({"notices": ["Oolong10000000 saved"]})), open("/")]);
}

#[test]
fn a_day_is_followed_in_every_format_but_a_row_of_that_date_is_doubtful() {
    let day = click(json!({"name": "7", "scopes": [{"kind": "month", "key": [{"text": "2027-01"}]}]}));
    let mut relative = day.clone();
    Day::Relative(crate::date::Offset { months: 0, days: 7 }).put_in(&mut relative);
    let (dependencies, steps) =
        edited(day, relative, &[says("到期：2027年1月7日"), in_row("2027-01-07"), says("2027-01-17")]);
    assert_eq!(dependencies, [Some(Sure), Some(Doubtful), None]);
    assert_eq!(steps[..2], [says("到期：{{$today+7:YYYY年M月D日}}"), in_row("{{$today+7}}")]);
}

#[test]
fn a_field_of_a_request_is_a_value_too() {
    let (old, new) =
        (post(r#"{"a": {"name": "Oolong"}, "b": "x"}"#), post(r#"{"a": {"name": "{{tea}}"}, "b": "x"}"#));
    assert_eq!(edited(old, new, &[in_row("Oolong")]), (vec![Some(Sure)], vec![in_row("{{tea}}")]));
}

#[test]
fn nothing_can_follow_a_value_that_is_emptied_or_secret() {
    for new in ["", "{{secret:a}}"] {
        assert_eq!(edited(fill("Oolong"), fill(new), &[in_row("Oolong")]).0, [Some(Manual)]);
    }
}

#[test]
fn a_unique_value_keeps_its_shape() {
    let unique =
        |value: &str| made_unique(&[fill("1{{$digits}}"), fill(value)], 1).map(|it| it.source().to_owned());
    for (value, expected) in [
        ("Green tea", "Green tea {{$unique}}"),
        ("乌龙茶", "乌龙茶{{$unique}}"),
        ("ann@example.test", "ann{{$unique}}@example.test"),
        ("13800138000", "138{{$digits:2}}"),
        ("{{name}}", "{{name}}{{$unique}}"),
    ] {
        assert_eq!(unique(value).as_deref(), Some(expected));
    }
    for value in ["", "12.50", "2027-01-07", "a{{$uuid}}", "{{secret:1}}"] {
        assert_eq!(unique(value), None, "{value}");
    }
}

fn save() -> Step {
    click(json!({"name": "Save"}))
}

#[test]
fn a_record_known_only_by_a_number_that_appears_after_the_value_was_sent_cannot_follow() {
    let link = click(json!({"name": "SO-1042", "clues": [["address", "/orders/7"]]}));
    let pinned = [in_row("SO-1042"), in_row("7"), link, open("/orders/7/cancel"), open("/cancel?orderId=7")];
    let others = [in_row("{{order}}"), in_row("Acme"), open("/orders?page=2"), open("http://h:8080/v1/a")];
    let dependencies = edited(fill("Oolong"), fill("Sencha"), &[&[save()][..], &pinned, &others].concat()).0;
    assert_eq!(dependencies, [&[None][..], &[Some(Manual); 5], &[None; 4]].concat());
}

#[test]
fn a_numbered_record_that_was_there_before_or_that_the_case_typed_does_not_depend_on_the_value() {
    let later = [in_row("SO-1001"), fill("SO-2002"), save(), in_row("SO-1001"), in_row("SO-2002")];
    assert_eq!(edited(fill("Oolong"), fill("Sencha"), &later).0, [None; 5]);
}

#[test]
fn a_named_record_is_pinned_unless_it_is_in_a_picker_or_a_menu() {
    let row = json!({"kind": "row", "key": [{"text": "Tea"}]});
    let picked = click(json!({"scopes": [row, {"kind": "dialog"}]}));
    let menu = click(json!({"scopes": [row], "clues": [["address", "/admin/tea/"]]}));
    let steps = [in_row("Shop"), fill("{{name}}"), save(), picked, menu, in_row("Shop"), in_row("Acme")];
    let acme = Pinned { index: 6, key: "Acme".into(), may_be_new: false };
    assert_eq!(pinned_steps(&steps, Some(1), |_| false), [acme]);
}

fn followed(cells: &[(&str, &str)], steps: &[Step]) -> Vec<Step> {
    let mut steps = steps.to_vec();
    follow_row(cells, &mut steps, |_| true);
    steps
}

#[test]
fn a_record_is_known_by_the_rows_value_and_no_longer_by_the_recorded_id() {
    for (key, also) in [("Alice", "#23"), ("23", "ALICE")] {
        let row = json!({"kind": "row", "key": [{"text": key}], "also": [{"text": also}], "beside": "x"});
        let recorded = click(json!({"name": "Delete Alice", "scopes": [row], "clues": [["id", "del-23"]]}));
        let row = json!({"kind": "row", "key": [{"text": "{{name}}"}]});
        let expected = click(json!({"name": "Delete {{name}}", "scopes": [row]}));
        assert_eq!(followed(&[("name", "Alice")], &[recorded]), [expected]);
    }
}

#[test]
fn a_key_of_several_cells_keeps_them_all() {
    let row = |cells: [&str; 3]| {
        click(json!({"scopes": [{"kind": "row", "key": cells.map(|text| json!({"text": text}))}]}))
    };
    let steps = followed(&[("name", "Ann"), ("city", "Berlin")], &[row(["Ann", "Berlin", "Open"])]);
    assert_eq!(steps, [row(["{{name}}", "{{city}}", "Open"])]);
}

#[test]
fn the_apps_own_wording_and_a_chance_number_do_not_follow_a_row() {
    let named = |name: &str| click(json!({"name": name}));
    let steps = |role: &str| [named("管理员列表"), fill(role), named("1"), fill("Alice2")];
    let cells = [("role", "管理员"), ("count", "1"), ("name", "Alice")];
    assert_eq!(followed(&cells, &steps("管理员")), steps("{{role}}"));
}

#[test]
fn equal_cells_go_to_the_fields_in_order_and_a_path_keeps_its_words() {
    let steps = [fill("5"), fill("5"), fill("5"), open("/admin/?q=admin")];
    assert_eq!(
        followed(&[("a", "5"), ("b", "5"), ("user", "admin")], &steps),
        [fill("{{a}}"), fill("{{b}}"), fill("5"), open("/admin/?q={{user}}")]
    );
}

#[test]
fn a_cell_follows_beside_a_reference_and_in_the_spelling_of_a_url() {
    let steps = [fill("Green tea{{$unique}}"), open("/shops/1042?q=Green+tea")];
    assert_eq!(
        followed(&[("name", "Green tea"), ("shop", "1042")], &steps),
        [fill("{{name}}{{$unique}}"), open("/shops/{{shop}}?q={{name}}")]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn carrying_never_breaks_a_reference(old in "[ab茶$%1]{1,3}", around in "[ab茶 %1]{0,4}") {
        let later = says(&format!("{around}{{{{ab}}}}{old} {{{{$unique:a}}}}{around}"));
        let (_, steps) = edited(fill(&old), fill("x"), &[later]);
        let value = steps[0].action.value().unwrap();
        prop_assert_eq!(Vec::from_iter(value.references()), [Reference::Variable("ab"), Reference::Generated("unique:a")]);
    }
}
