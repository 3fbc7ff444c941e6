use cuecast_elements::{Control, Field, FieldKind, Handle, Subject};
use cuecast_protocol::Evidence;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::resolving::{Element, PressOutcome, ResolvedInput};
use super::{GestureKind, Gestures};
use crate::host::{InputEvent, KeyPress, Release};

const BUTTON: u32 = 1;
const OTHER_BUTTON: u32 = 2;
const LINE: u32 = 3;
const OTHER_LINE: u32 = 4;
const RICH: u32 = 5;
const BOX: u32 = 6;

fn element(number: u32) -> Element {
    let handle = Handle(number);
    let kind = match number {
        LINE | OTHER_LINE => Some(FieldKind::Line),
        RICH => Some(FieldKind::RichText),
        BOX => Some(FieldKind::Checkbox),
        _ => None,
    };
    let checked = (number == BOX).then_some(false);
    let field = kind.map(|kind| Field {
        is_code_editor: false,
        is_replaced: false,
        handle,
        kind,
        read_only: false,
        is_credential: false,
        is_concealed: false,
        checked,
        options: vec![],
    });
    let evidence = Evidence { name: number.to_string(), ..Evidence::default() };
    let control = Control { handle, field, enabled: true, ..Control::default() };
    Element {
        subject: Subject { evidence, control, own_cells: Vec::new() },
        is_sound: true,
        ..Element::default()
    }
}

fn press_event(on_scrollbar: bool) -> InputEvent {
    InputEvent::Press {
        button: 0,
        point: [0.0; 2],
        modified: false,
        on_scrollbar,
        closed_root: false,
        trail: None,
    }
}

/// Reports input as the probe does.
#[derive(Default)]
struct Person {
    gestures: Gestures,
    /// The draft is stored and read back after every report, as if each met a new worker.
    is_interrupted: bool,
}

impl Person {
    fn report(&mut self, input: InputEvent, on: Option<u32>) -> &mut Self {
        self.see(ResolvedInput { element: on.map(element), ..input.into() })
    }

    fn see(&mut self, resolved: ResolvedInput) -> &mut Self {
        self.gestures.observe(resolved);
        if self.is_interrupted {
            self.gestures = serde_json::from_value(serde_json::json!(self.gestures)).unwrap();
        }
        self
    }

    fn press(&mut self, on: u32, on_scrollbar: bool) -> &mut Self {
        self.report(press_event(on_scrollbar), Some(on))
    }

    fn release(&mut self, outcome: PressOutcome) -> &mut Self {
        self.see(ResolvedInput { outcome, ..InputEvent::Release(Release::default()).into() })
    }

    fn click(&mut self, on: u32) -> &mut Self {
        self.press(on, false).release(PressOutcome::Click).report(InputEvent::Click, None)
    }

    fn key(&mut self, on: u32, chord: &str) -> &mut Self {
        let mut modifiers: Vec<_> = chord.split('+').map(str::to_owned).collect();
        let key = modifiers.pop().unwrap();
        self.report(InputEvent::Key(KeyPress { key, modifiers, ..KeyPress::default() }), Some(on))
    }

    fn value(&mut self, text: &str, typed: bool) -> &mut Self {
        self.report(InputEvent::Value { text: text.into(), surroundings: None, typed }, None)
    }

    /// A key that the browser turns into an edit, after which the field holds `text`.
    fn edit(&mut self, on: u32, chord: &str, text: &str) -> &mut Self {
        self.key(on, chord).report(InputEvent::Edit, None).value(text, true)
    }

    fn did(&self) -> Vec<String> {
        let say = |gesture: &super::Gesture| {
            let deed = match &gesture.kind {
                GestureKind::Typing(typing) => {
                    format!("{} {:?}", if typing.by_keys { "spell" } else { "fill" }, typing.value()?)
                }
                GestureKind::Key { chord } => chord.clone(),
                GestureKind::Click { .. } => "click".into(),
                other => format!("{other:?}"),
            };
            Some(format!("{deed} on {}", gesture.element.subject.evidence.name))
        };
        self.gestures.open().iter().filter_map(say).collect()
    }
}

fn person() -> Person {
    Person::default()
}

#[test]
fn two_presses_on_one_element_are_a_double_click_and_on_two_are_not() {
    assert_eq!(
        person().click(BUTTON).click(BUTTON).report(InputEvent::DoubleClick, None).did(),
        ["DoubleClick on 1"]
    );
    let on_two = person().click(BUTTON).click(OTHER_BUTTON).report(InputEvent::DoubleClick, None).did();
    assert_eq!(on_two, ["click on 1", "click on 2"]);
}

#[test]
fn a_click_that_toggles_a_box_is_one_step_unless_the_page_takes_it_back() {
    let toggle = InputEvent::Toggle { checked: true };
    let mut person = person();
    assert_eq!(person.click(BOX).report(toggle.clone(), None).did(), ["Toggle { checked: true } on 6"]);
    person.gestures.confirm_toggle(1, false);
    assert_eq!(person.click(BUTTON).report(toggle, None).did(), ["click on 6", "click on 1"]);
}

#[test]
fn a_click_that_checks_a_menu_item_stays_a_click_and_one_on_a_switch_is_a_toggle() {
    for (role, did) in [("menuitemcheckbox", "click on 6"), ("switch", "Toggle { checked: true } on 6")] {
        let (mut person, mut widget) = (person(), element(BOX));
        widget.subject.evidence.role = role.into();
        person.see(ResolvedInput { element: Some(widget), ..press_event(false).into() });
        person.report(InputEvent::Click, None).gestures.confirm_toggle(1, true);
        assert_eq!(person.did(), [did]);
    }
}

#[test]
fn a_scrollbar_and_selecting_text_are_no_steps_and_leave_the_last_one_alone() {
    let mut person = person();
    person.click(BUTTON).press(OTHER_BUTTON, true).release(PressOutcome::Drag(None));
    assert_eq!(person.press(OTHER_BUTTON, false).release(PressOutcome::Nothing).did(), ["click on 1"]);
}

#[test]
fn typing_takes_the_place_of_its_click_and_enter_follows_it() {
    let mut person = person();
    assert_eq!(person.click(LINE).key(LINE, "ArrowLeft").did(), ["click on 3"]);
    person.edit(LINE, "a", "a").edit(LINE, "Control+Alt+AltGraph+@", "a@").edit(LINE, "Alt+€", "a@€");
    assert_eq!(
        person.key(LINE, "Enter").report(InputEvent::Edit, None).value("", false).did(),
        ["fill \"a@€\" on 3", "Enter on 3"]
    );
}

#[test]
fn enter_that_accepts_an_ime_candidate_is_no_key() {
    let enter = KeyPress { key: "Enter".into(), composing: true, ..KeyPress::default() };
    let mut person = person();
    person.report(InputEvent::Edit, Some(LINE)).value("ni", true).report(InputEvent::Key(enter), None);
    assert_eq!(person.value("你", true).did(), ["fill \"你\" on 3"]);
}

#[test]
fn a_pages_shortcut_is_a_step_and_the_browsers_is_not() {
    let mut person = person();
    for chord in ["Control+Control", "Control+k", "F5", "Meta+r", "Alt+ArrowLeft", "AudioVolumeUp", " "] {
        person.key(BUTTON, chord);
    }
    assert_eq!(person.did(), ["Control+k on 1", "Space on 1"]);
}

#[test]
fn enter_in_an_editor_breaks_a_line_and_in_a_chat_sends() {
    let editor = person().edit(RICH, "a", "a").edit(RICH, "Enter", "a").edit(RICH, "b", "a\nb").did();
    assert_eq!(editor, ["fill \"a\\nb\" on 5"]);
    let chat =
        person().edit(RICH, "a", "a").key(RICH, "Enter").value("", false).edit(RICH, "Control+v", "a").did();
    assert_eq!(chat, ["fill \"a\" on 5", "Enter on 5", "fill \"a\" on 5"]);
}

#[test]
fn a_field_that_builds_its_value_from_keys_or_uses_it_up_is_typed_by_keys() {
    assert_eq!(
        person().key(LINE, "0").value("0", false).key(LINE, "9").value("09:", false).did(),
        ["spell \"09:\" on 3"]
    );
    assert_eq!(
        person().edit(LINE, "a", "a").key(LINE, ",").value("", false).edit(LINE, "b", "b").did(),
        ["spell \"a,b\" on 3"]
    );
    assert_eq!(person().edit(LINE, "5", "5").value("$5", false).did(), ["fill \"$5\" on 3"]);
}

#[derive(Clone, Debug)]
enum Move {
    Click(u32),
    Type(u32, char),
    Erase(u32),
    Caret(u32),
    Enter(u32),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let field = || prop_oneof![Just(LINE), Just(OTHER_LINE)];
    let one = prop_oneof![
        (BUTTON..=OTHER_LINE).prop_map(Move::Click),
        (field(), prop::sample::select(vec!['a', '7', '中', ' ']))
            .prop_map(|(on, letter)| Move::Type(on, letter)),
        field().prop_map(Move::Erase),
        field().prop_map(Move::Caret),
        field().prop_map(Move::Enter),
    ];
    prop::collection::vec(one, 0..40)
}

/// What a page is told: each button click and Enter with the fields' values by then, and the values at the end.
type Story = Vec<(u32, [String; 2])>;

fn play(person: &mut Person, moves: &[Move]) -> Story {
    let (mut story, mut values) = (Story::new(), <[String; 2]>::default());
    for each in moves {
        match *each {
            Move::Click(on) => story.extend((on < LINE).then(|| (on, values.clone()))),
            Move::Enter(on) => story.push((on, values.clone())),
            Move::Type(on, letter) => values[(on - LINE) as usize].push(letter),
            Move::Erase(on) => drop(values[(on - LINE) as usize].pop()),
            Move::Caret(_) => {}
        }
        match *each {
            Move::Click(on) => person.click(on),
            Move::Enter(on) => person.key(on, "Enter").report(InputEvent::Edit, None),
            Move::Type(on, letter) => person.edit(on, &letter.to_string(), &values[(on - LINE) as usize]),
            Move::Erase(on) => person.edit(on, "Backspace", &values[(on - LINE) as usize]),
            Move::Caret(on) => person.key(on, "Home"),
        };
    }
    story.push((0, values));
    story
}

fn replay(gestures: &Gestures) -> Story {
    let (mut story, mut values) = (Story::new(), <[String; 2]>::default());
    for gesture in gestures.open() {
        let on = gesture.element.subject.control.handle.0;
        match &gesture.kind {
            GestureKind::Typing(typing) => {
                typing.value().into_iter().for_each(|text| values[(on - LINE) as usize] = text)
            }
            GestureKind::Click { .. } if on >= LINE => {}
            _ => story.push((on, values.clone())),
        }
    }
    story.push((0, values));
    story
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn merged_gestures_tell_a_page_exactly_what_the_person_did(moves in moves()) {
        let mut person = person();
        prop_assert_eq!(play(&mut person, &moves), replay(&person.gestures));
    }

    #[test]
    fn no_fill_follows_a_fill_or_a_click_of_its_own_field(moves in moves()) {
        let mut person = person();
        play(&mut person, &moves);
        for pair in person.did().windows(2) {
            let is_same_field = pair[0].chars().last() == pair[1].chars().last();
            prop_assert!(!(is_same_field && pair[1].starts_with("fill") && !pair[0].starts_with("Enter")), "{pair:?}");
        }
    }

    #[test]
    fn a_worker_that_is_stopped_after_any_report_changes_nothing(moves in moves().prop_map(|all| all.into_iter().take(6).collect::<Vec<_>>())) {
        let (mut steady, mut interrupted) = (person(), Person { is_interrupted: true, ..person() });
        play(&mut steady, &moves);
        play(&mut interrupted, &moves);
        prop_assert_eq!(steady.gestures.open(), interrupted.gestures.open());
    }
}
