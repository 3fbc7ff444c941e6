//! Unique values, dates and one-time codes. The fake clock starts at 1970-01-01 00:00 UTC.

use cuecast_protocol::edit::{Dependency, ValueEdit, made_unique};
use cuecast_protocol::totp::Seed;
use cuecast_protocol::{Check, FailureKind, PlainSecret, Secret, Template};

use super::app::{App, BASE_URL, attention};
use super::steps::*;

const DAY: u64 = 24 * 60 * 60 * 1000;
const SEED: &str = "gezd gnbv gy3t qojq";

#[test]
fn a_value_that_is_made_unique_takes_the_case_to_the_record_that_it_makes() {
    let row = |id: u32, name: &str| {
        format!("<tr><td>{id}<td>{name}<td><button id=delete-{id} value={id}>Delete</button></tr>")
    };
    let table = |rows: &str| format!("<table><thead><tr><th>ID<th>Name<th>Action<tbody>{rows}</table>");
    let serve = |app: &App, rows: String, next: u32| {
        let page = format!("<input aria-label=Name><button id=add>Add</button><main>{}</main>", table(&rows));
        app.serve("/", &page, move |page| {
            let rows = rows.clone();
            page.on("click", "#add", move |page| {
                page.set_html("main", &table(&format!("{rows}{}", row(next, &page.value("input")))))
            });
            for id in [20, 23] {
                page.on("click", &format!("#delete-{id}"), move |page| page.saw(format!("deleted {id}")));
            }
        });
    };
    let app = App::new("", |_| {});
    serve(&app, row(19, "Sencha"), 20);
    let mut steps = app.record([
        fill(label("Name"), "Oolong"),
        click(button("Add")),
        click(in_row("Oolong", button("Delete"))),
    ]);
    serve(&app, row(19, "Sencha") + &row(20, "Oolong"), 23);

    let (old, unique) = (steps[0].clone(), made_unique(&steps, 0).unwrap());
    steps[0].retype(unique);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["deleted 20"], "the edit alone leaves it on the old record");

    let edit = ValueEdit::between(0, &old, &steps[0]).remove(0);
    assert_eq!(edit.dependencies(&mut steps), [(2, Dependency::Sure)]);
    edit.carry(&mut steps, &[2]);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["deleted 23"]);
}

#[test]
fn the_day_is_fixed_for_a_case_even_across_midnight() {
    let app = App::new("<input aria-label=Day>", |page| {
        page.on("input", "input", |page| page.saw(page.value("input")));
        page.after(5_000, |page| page.append("body", "<p>Later</p>"));
    });
    let later = assert_that(None, Check::TextContains(Template::new("Later")));
    let steps = [fill(label("Day"), "{{$today}}"), later, fill(label("Day"), "{{$today+1:M月D日}}")];
    app.pass_time(DAY - 2_000);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["1970-01-01", "1月2日"]);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["1970-01-02", "1月3日"]);
}

#[test]
fn a_locator_has_a_date_as_a_reference_only_if_its_step_names_it() {
    let app = App::new("<input aria-label=Day><button>Close 1970-01-01</button>", |_| {});
    let steps = app.record([
        fill(label("Day"), "{{$today}}"),
        click(button("Close 1970-01-01")),
        click(button("Close {{$today}}")),
    ]);
    assert_eq!(steps[1].action.to_string(), r#"Click the button "Close 1970-01-01""#);
    assert_eq!(steps[2].action.to_string(), r#"Click the button "Close {{$today}}""#);
}

#[test]
fn a_day_of_a_month_that_the_calendar_cannot_show_is_not_clicked() {
    let day =
        |day: u32| format!("{}<td><button id=d{day}>{day}</button>", if day % 7 == 1 { "<tr>" } else { "" });
    let days: String = (1..=31).map(day).collect();
    let app = App::new(&format!("<div><div>January 1970</div><table>{days}</table></div>"), |page| {
        (1..=31).for_each(|day| page.on("click", &format!("#d{day}"), move |page| page.saw(day.to_string())));
    });
    let (_, failure) = attention(app.try_record([briefly(click(button("{{$today+40:D}}")))]).outcome);
    assert!(failure.message.to_string().contains("click the text {{$today+40}}"), "{failure:?}");

    let steps = app.record([briefly(click(text("{{$today+7}}"))), briefly(click(button("{{$today+1:D}}")))]);
    assert_eq!(steps[1].action.to_string(), r#"Click the day "{{$today+1}}""#);
    app.pass_time(10 * DAY);
    app.replay(&steps).assert_passed();
    assert_eq!(app.take_seen(), ["18", "12"]);
    app.pass_time(20 * DAY);
    assert!(app.replay(&steps).message().contains("no calendar shows 1970-02-07"));
    assert!(app.take_seen().is_empty());
}

fn asking_for_a_code(seed: &str, origin: &str) -> App {
    let mut app = App::new("<main></main>", |page| {
        page.after(8_000, |page| page.append("main", "<input aria-label=Code>"));
        page.on("input", "input", |page| {
            page.saw(page.value("input"));
            page.append("main", &format!("<p>Got {}</p>", page.value("input")));
        });
    });
    app.secrets.push(Secret {
        name: "seed".into(),
        value: PlainSecret::new(seed),
        origins: vec![origin.into()],
    });
    app
}

#[test]
fn a_code_is_made_when_its_field_is_there_and_never_at_a_periods_end_or_twice() {
    let app = asking_for_a_code(SEED, BASE_URL);
    let typing = fill(label("Code"), "{{totp:seed}}");
    let failing = briefly(assert_that(Some(css("main")), Check::TextEquals(Template::new("Welcome"))));
    app.pass_time(19_000);
    let run = app.replay(&[typing.clone(), typing, failing]);
    let codes = [30_000, 60_000].map(|moment| Seed::parse(SEED).unwrap().code(moment));
    assert_eq!(app.take_seen(), codes);
    assert!(run.expected_and_actual().1.contains("Got ••••••"));
    let report = serde_json::to_string(&(&run.steps, &run.verdict)).unwrap();
    assert!(!report.contains(SEED) && codes.iter().all(|code| !report.contains(code)));
}

#[test]
fn no_code_is_typed_on_another_origin_or_from_a_bad_seed() {
    for (seed, origin, kind) in [
        (SEED, "https://other.test", FailureKind::NotAllowed),
        ("482913", BASE_URL, FailureKind::InvalidStep),
    ] {
        let app = asking_for_a_code(seed, origin);
        assert_eq!(app.replay(&[fill(label("Code"), "{{totp:seed}}")]).failure().kind, kind);
        assert!(app.take_seen().is_empty());
    }
}

#[test]
fn a_field_that_takes_its_text_for_a_tag_also_takes_a_unique_one() {
    let app = App::new("<input aria-label=Tags value=old>", |page| {
        page.on("input", "input", |page| page.set_value("input", ""));
    });
    let mut steps = app.record([fill(label("Tags"), "Oolong")]);
    let unique = made_unique(&steps, 0).unwrap();
    steps[0].retype(unique);
    app.replay(&steps).assert_passed();
}
