//! Makes steps that were recorded with one row's values follow the row: each cell is edited into its column's reference.

use super::mentions::{self, Mention, Place, Replacement, Spelling, evidence_of, texts_of, visit_evidence};
use super::records::{is_listed, is_number, is_record, rekey};
use crate::template::Reference;
use crate::vocabulary::could_be_a_word;
use crate::{Cell, Evidence, Scope, Step, Template, TextKind};

/// A shorter number is too likely to stand in a page by chance.
const ID_DIGITS: usize = 4;

struct Column<'a> {
    /// Its cell in the recorded row.
    text: &'a str,
    reference: Template,
    replacement: Replacement,
    /// The first step that uses it. Before that, a name that merely contains the text is the app's own wording.
    first_use: Option<usize>,
}

/// `cells` has the name and the text of each column that the wanted steps should follow.
pub fn follow_row(cells: &[(&str, &str)], steps: &mut [Step], is_wanted: impl Fn(&Step) -> bool) {
    let mut columns: Vec<_> = cells.iter().filter_map(|&(name, text)| Column::new(name, text)).collect();
    let wanted: Vec<_> = (0..steps.len()).filter(|&index| is_wanted(&steps[index])).collect();
    order_by_use(&mut columns, steps);
    for &index in &wanted {
        follow_in_texts(&mut columns, &mut steps[index]);
    }
    order_by_use(&mut columns, steps);
    for index in wanted {
        for evidence in evidence_of(&mut steps[index]) {
            columns.iter().for_each(|column| column.follow_in_evidence(evidence, index));
            forget_recorded_record(&columns, evidence);
        }
    }
}

/// Longest first, since one cell may hold another. Of equal ones, a column that steps use goes first.
fn order_by_use(columns: &mut [Column<'_>], steps: &[Step]) {
    let texts: Vec<_> = steps.iter().map(|step| step.texts(TextKind::is_template)).collect();
    for column in columns.iter_mut() {
        let first_use = texts.iter().position(|own| own.iter().any(|text| column.is_in(text)));
        column.first_use = first_use;
    }
    columns.sort_by_key(|column| (usize::MAX - column.text.len(), column.first_use.unwrap_or(usize::MAX)));
}

/// What the step types, chooses, opens or expects, and its selectors.
fn follow_in_texts(columns: &mut [Column<'_>], step: &mut Step) {
    for (kind, _, spelling, source) in texts_of(step).into_iter().filter(|(kind, ..)| kind.is_template()) {
        // Two fields that took the same text are two columns, in their order, while unused ones remain.
        let unused = columns.iter_mut().find(|it| it.first_use.is_none() && it.text == source.as_str());
        if let Some(column) = unused.filter(|_| kind.is_value() && kind != TextKind::Url) {
            column.first_use = Some(0);
            column.reference.source().clone_into(source);
        }
        for column in columns.iter().filter(|column| column.is_distinctive()) {
            // A part of a selector may be its syntax.
            column.replace(spelling, source, kind.is_value());
        }
    }
}

/// What else the recorded record showed, such as its id, is not true of another row's.
fn forget_recorded_record(columns: &[Column<'_>], evidence: &mut Evidence) {
    let shows = |text: &str| columns.iter().any(|column| column.is_in(text));
    let names = |scope: &Scope| scope.key.iter().chain(&scope.also).any(|cell| shows(&cell.text));
    let is_stale = |row: &Scope, cell: &Cell| {
        let is_of_own_key = row.key.contains(cell) && row.key.iter().any(|key| key.text.contains("{{"));
        !cell.text.contains("{{") && !is_of_own_key
    };
    rekey(evidence, names, shows, is_stale);
    let rows = evidence.scopes.iter_mut().filter(|scope| is_record(scope) && names(scope));
    rows.for_each(|row| row.beside.clear());
}

impl<'a> Column<'a> {
    fn new(name: &str, text: &'a str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let reference = Template::from(Reference::Variable(name));
        let replacement = Replacement::new(&Template::literal(text), &reference).in_any_case();
        Some(Self { text, reference, replacement, first_use: None })
    }

    fn is_in(&self, source: &str) -> bool {
        source.contains(self.reference.source())
    }

    fn is_distinctive(&self) -> bool {
        self.text.chars().count() >= if self.text.parse::<f64>().is_ok() { ID_DIGITS } else { 2 }
    }

    fn follow_in_evidence(&self, evidence: &mut Evidence, step: usize) {
        let is_in_use = self.first_use.is_none_or(|first| first <= step);
        // A short number beside a record's name is a count or a database's id, and not the row's.
        let naming = if self.is_distinctive() { usize::MAX } else { 1 };
        let mut is_in_its_record = false;
        for row in evidence.scopes.iter_mut().filter(|scope| is_record(scope)) {
            let in_part = is_in_use || is_listed(row);
            for cell in row.key.iter_mut().chain(&mut row.also).take(naming) {
                self.replace(Spelling::Plain, &mut cell.text, in_part);
                is_in_its_record |= self.is_in(&cell.text);
            }
        }
        if is_in_its_record || self.is_distinctive() {
            visit_evidence(evidence, &mut |place, spelling, text| {
                let is_telling = place != Place::Incidental || spelling == Spelling::Plain;
                self.replace(spelling, text, is_in_its_record || (is_in_use && is_telling));
            });
        }
    }

    /// Unless `in_part`, only a text that is the cell and nothing else follows.
    fn replace(&self, spelling: Spelling, source: &mut String, in_part: bool) {
        if !self.replacement.may_be_in(spelling, source) {
            return;
        }
        let template = Template::new(source.as_str());
        let has_references = template.references().next().is_some();
        let is_a_word = spelling == Spelling::Url
            && could_be_a_word(&self.text.to_ascii_lowercase())
            && !is_number(self.text);
        // Piece by piece, since the cell may stand right beside a reference.
        let followed = template.map_text(|piece| {
            let text = Template::literal(piece);
            let is_meant = |mention: &Mention<'_>| {
                let (before, after) =
                    (&text.source()[..mention.range.start], &text.source()[mention.range.end..]);
                let is_all = !has_references && before.trim().is_empty() && after.trim().is_empty();
                // An ordinary word in a path, as `admin` is, belongs to the app.
                is_all || (in_part && self.is_distinctive() && (!is_a_word || before.ends_with('=')))
            };
            let replacements = std::slice::from_ref(&self.replacement);
            Template::new(mentions::replaced(
                replacements,
                Place::Identity,
                spelling,
                text.source(),
                is_meant,
            ))
        });
        followed.source().clone_into(source);
    }
}
