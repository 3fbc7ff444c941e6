//! Makes steps that were recorded with one row's values follow the row, so that no other row acts on that one's record.

use cuecast_protocol::edit::forget_record_ids;
use cuecast_protocol::template::Reference;
use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{Cell, Clue, ClueKind, Evidence, Scope, ScopeKind, Step, Target, Template, TextKind};

use super::RowTable;

/// A shorter number is too likely to stand in a page by chance.
const ID_DIGITS: usize = 4;
/// The clues that are text around an element. The others belong to a record only if the element does.
const SURROUNDINGS: [ClueKind; 6] = [
    ClueKind::Heading,
    ClueKind::Outline,
    ClueKind::Near,
    ClueKind::Neighbour,
    ClueKind::Group,
    ClueKind::Panel,
];

/// One cell of the row.
struct Value<'a> {
    column: &'a str,
    text: &'a str,
    /// The first step that uses the column. Before it, a name that merely contains the text is the app's own wording.
    first_use: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Only a text that is the value and nothing else.
    Whole,
    Part,
    /// A part, but not an ordinary word in a path, as `admin` is.
    Url,
}

impl RowTable {
    /// Puts references in place of what the row at `index` has in the wanted columns, in the wanted steps.
    pub fn follow(
        &self,
        index: usize,
        steps: &mut [Step],
        wants_column: impl Fn(&str) -> bool,
        wants_step: impl Fn(&Step) -> bool,
    ) {
        let Some(row) = self.rows.get(index) else { return };
        let columns = self.plain_columns().filter(|column| wants_column(column));
        let values = columns.map(|column| Value { column, text: row[column].trim(), first_use: None });
        let mut values: Vec<_> = values.filter(|value| !value.text.is_empty()).collect();
        let wanted: Vec<_> = steps.iter().map(wants_step).collect();
        order_by_use(&mut values, steps);
        for (step, _) in steps.iter_mut().zip(&wanted).filter(|(_, is_wanted)| **is_wanted) {
            follow_in_values(&mut values, step);
        }
        order_by_use(&mut values, steps);
        for (index, step) in steps.iter_mut().enumerate().filter(|(index, _)| wanted[*index]) {
            for target in step.action.targets_mut() {
                values.iter().for_each(|value| value.follow_in_target(target, index));
            }
        }
    }

    /// The numbers of the steps that act on one and the same record, whichever row runs.
    pub fn steps_on_one_record(&self, steps: &[Step]) -> Vec<usize> {
        let is_fixed = |target: &&Target| {
            let Target::Locator(locator) = target else { return false };
            let mut records = locator.element.scopes.iter().filter(|scope| is_listed(scope.kind)).peekable();
            records.peek().is_some() && !records.flat_map(|scope| &scope.key).any(varies)
        };
        let acts = |step: &Step| !step.disabled && step.action.sends_input() && self.rows.len() > 1;
        let numbered = (1..).zip(steps).filter(|(_, step)| acts(step));
        numbered
            .filter(|(_, step)| step.action.targets().iter().any(is_fixed))
            .map(|(number, _)| number)
            .collect()
    }
}

fn varies(cell: &Cell) -> bool {
    Template::new(&cell.text).references().next().is_some()
}

/// Longest first, since one value may hold another. Of equal ones, a column that steps use goes first.
fn order_by_use(values: &mut [Value<'_>], steps: &[Step]) {
    let templates: Vec<_> = steps.iter().map(Step::templates).collect();
    for value in values.iter_mut() {
        let own = Reference::Variable(value.column);
        let uses =
            |texts: &Vec<Template>| texts.iter().flat_map(Template::references).any(|each| each == own);
        value.first_use = templates.iter().position(uses);
    }
    values.sort_by_key(|value| (usize::MAX - value.text.len(), value.first_use.unwrap_or(usize::MAX)));
}

/// What the step types, chooses, opens or expects.
fn follow_in_values(values: &mut [Value<'_>], step: &mut Step) {
    for (kind, source) in step.texts_mut().into_iter().filter(|(kind, _)| kind.is_value()) {
        // Two fields that took the same text are two columns, in their order, while unused ones remain.
        let is_unused = |value: &&mut Value<'_>| value.first_use.is_none() && value.text == source.as_str();
        if let Some(value) = values.iter_mut().find(is_unused).filter(|_| kind != TextKind::Url) {
            value.first_use = Some(0);
            *source = Reference::Variable(value.column).to_string();
        }
        let reach = if kind == TextKind::Url { Reach::Url } else { Reach::Part };
        values
            .iter()
            .filter(|value| value.is_distinctive())
            .for_each(|value| _ = value.replace(source, reach));
    }
}

impl Value<'_> {
    fn is_distinctive(&self) -> bool {
        let is_number = self.text.parse::<f64>().is_ok();
        self.text.chars().count() >= if is_number { ID_DIGITS } else { 2 }
    }

    fn follow_in_target(&self, target: &mut Target, step: usize) {
        let is_in_use = self.first_use.is_none_or(|first| first <= step);
        let reach = if is_in_use { Reach::Part } else { Reach::Whole };
        match target {
            Target::Locator(locator) => {
                for evidence in locator.frames.iter_mut().chain([&mut locator.element]) {
                    self.follow_in_evidence(evidence, reach);
                }
            }
            // A part of a selector may be its syntax.
            other if self.is_distinctive() => {
                other.texts_mut().into_iter().for_each(|text| _ = self.replace(text, Reach::Whole))
            }
            _ => {}
        }
    }

    fn follow_in_evidence(&self, evidence: &mut Evidence, reach: Reach) {
        let mut is_the_rows = false;
        for scope in &mut evidence.scopes {
            is_the_rows |= self.follow_in_scope(scope, reach);
        }
        let is_in_its_record = is_the_rows;
        if !is_the_rows && !self.is_distinctive() {
            return;
        }
        let reach = if is_the_rows { Reach::Part } else { reach };
        is_the_rows |= self.replace(&mut evidence.name, reach);
        let of_twins = evidence.twins.iter_mut().flat_map(|twin| &mut twin.has);
        for Clue(kind, text) in evidence.clues.iter_mut().chain(of_twins) {
            if SURROUNDINGS.contains(kind) || (is_the_rows && *kind != ClueKind::Column) {
                self.replace(text, if *kind == ClueKind::Url { Reach::Url } else { reach });
            }
        }
        if is_in_its_record {
            forget_record_ids(evidence);
        }
    }

    /// Says whether the scope showed the value.
    fn follow_in_scope(&self, scope: &mut Scope, reach: Reach) -> bool {
        let is_record = matches!(
            scope.kind,
            ScopeKind::Row | ScopeKind::Item | ScopeKind::Card | ScopeKind::Block | ScopeKind::Line
        );
        // A short number beside a record's name is a count or a database's id, and not the row's.
        let cells = scope.key.iter_mut().chain(&mut scope.also).take(if self.is_distinctive() {
            usize::MAX
        } else {
            1
        });
        let reach = if is_listed(scope.kind) { Reach::Part } else { reach };
        let (mut has_shown, reference) = (false, Reference::Variable(self.column).to_string());
        for cell in cells.filter(|_| is_record || self.is_distinctive()) {
            // The recorder has put the reference there already if the step named it.
            has_shown |= self.replace(&mut cell.text, reach) || cell.text.contains(&reference);
        }
        // What else the recorded record showed, such as its id, is not true of another row's.
        if has_shown && is_record {
            scope.also.retain(varies);
            if !scope.key.iter().any(varies) {
                scope.key = std::mem::take(&mut scope.also);
            }
            scope.beside.clear();
        }
        has_shown
    }

    /// Says whether `source` showed the value. A page may show it in another letter case.
    fn replace(&self, source: &mut String, reach: Reach) -> bool {
        let (wanted, reference) =
            (self.text.to_ascii_lowercase(), Reference::Variable(self.column).to_string());
        let is_whole_only = reach == Reach::Whole || !self.is_distinctive();
        let template = Template::new(source.as_str());
        let has_references = template.references().next().is_some();
        let mut has_shown = false;
        let followed = template.map_text(|text| {
            let folded = text.to_ascii_lowercase();
            let is_meant = |start: &usize| {
                let (before, after) = (&text[..*start], &text[start + wanted.len()..]);
                let is_whole = !has_references && before.trim().is_empty() && after.trim().is_empty();
                let stands_alone = !joins(before.chars().next_back(), wanted.chars().next())
                    && !joins(wanted.chars().next_back(), after.chars().next());
                let is_in_a_path = reach == Reach::Url && could_be_a_word(&wanted) && !before.ends_with('=');
                is_whole || (!is_whole_only && stands_alone && !is_in_a_path)
            };
            let starts = folded.match_indices(&wanted).map(|(start, _)| start).filter(is_meant);
            let ranges = starts.inspect(|_| has_shown = true).map(|start| start..start + wanted.len());
            Template::spliced(text, ranges.map(|range| (range, reference.clone())))
        });
        if has_shown {
            *source = followed.source().to_owned();
        }
        has_shown
    }
}

/// Its text is data, and never the app's own wording.
fn is_listed(kind: ScopeKind) -> bool {
    matches!(kind, ScopeKind::Row | ScopeKind::Card)
}

fn joins(left: Option<char>, right: Option<char>) -> bool {
    [left, right].iter().all(|each| each.is_some_and(|each| each.is_ascii_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::tests::table;
    use super::*;

    fn followed(columns: &[&str], row: &[&str], steps: Value) -> Vec<Step> {
        let mut steps: Vec<Step> = serde_json::from_value(steps).unwrap();
        table(columns, &[row]).follow(0, &mut steps, |_| true, |_| true);
        steps
    }

    fn click(name: &str, scopes: Value) -> Value {
        let element = json!({"tag": "button", "role": "button", "name": name, "scopes": scopes});
        json!({"action": "click", "target": {"locator": {"element": element}}})
    }

    fn fill(value: &str) -> Value {
        json!({"action": "fill", "target": {"query": {"selector": {"css": "input"}}}, "value": value})
    }

    fn element(step: &Step) -> &Evidence {
        let Target::Locator(locator) = step.action.targets()[0] else { panic!("no locator") };
        &locator.element
    }

    fn values(steps: &[Step]) -> Vec<String> {
        steps.iter().map(|step| step.action.value().unwrap().source().to_owned()).collect()
    }

    #[test]
    fn a_record_is_known_by_the_rows_value_and_no_longer_by_the_recorded_id() {
        for (key, also) in [("Alice", "#23"), ("23", "ALICE")] {
            let row =
                json!([{"kind": "row", "key": [{"text": key}], "also": [{"text": also}], "beside": "x"}]);
            let steps = followed(&["name"], &["Alice"], json!([click("Delete Alice", row)]));
            let Evidence { name, scopes, .. } = element(&steps[0]);
            assert_eq!(name, "Delete {{name}}");
            assert_eq!(scopes, &[Scope::new(ScopeKind::Row, vec!["{{name}}".to_owned().into()])]);
        }
    }

    #[test]
    fn the_apps_own_wording_and_a_chance_number_stay() {
        let steps =
            json!([click("管理员列表", json!([])), fill("管理员"), click("1", json!([])), fill("Alice2")]);
        let steps = followed(&["role", "count", "name"], &["管理员", "1", "Alice"], steps);
        assert_eq!([&element(&steps[0]).name, &element(&steps[2]).name], ["管理员列表", "1"]);
        assert_eq!(values(&[steps[1].clone(), steps[3].clone()]), ["{{role}}", "Alice2"]);
    }

    #[test]
    fn equal_cells_go_to_the_fields_in_order_and_a_path_keeps_its_words() {
        let open = json!({"action": "navigate", "url": "/admin/?q=admin"});
        let steps = followed(
            &["a", "b", "user"],
            &["5", "5", "admin"],
            json!([fill("5"), fill("5"), fill("5"), open]),
        );
        assert_eq!(values(&steps), ["{{a}}", "{{b}}", "5", "/admin/?q={{user}}"]);
    }

    #[test]
    fn a_step_whose_record_shows_nothing_of_the_row_is_pointed_out() {
        let in_row = |key: &str| click("Delete", json!([{"kind": "row", "key": [{"text": key}]}]));
        let steps = followed(&["name"], &["Alice"], json!([in_row("Alice"), in_row("SO-1042")]));
        assert_eq!(table(&["name"], &[&["Alice"], &["Bob"]]).steps_on_one_record(&steps), [2]);
    }
}
