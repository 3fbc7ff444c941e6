//! A recorded element by what it is itself: its role and name where it has them, and else its marks or its place.

use cuecast_protocol::{Clue, ClueKind, ElementKind, Evidence, ScopeKind};

use super::js;
use super::targets::{Found, attribute, id_selector};
use super::writer::Writer;

const MARKS: [ClueKind; 4] = [ClueKind::TestId, ClueKind::Id, ClueKind::Name, ClueKind::Url];
/// Roles whose accessible name is what a person calls the element.
const NAMED_ROLES: &str = "button link tab menuitem menuitemcheckbox menuitemradio option heading img columnheader \
    checkbox radio switch";
/// Roles that a page has few of.
const RARE_ROLES: &str = "status alert main dialog alertdialog navigation banner contentinfo table grid tree log timer \
    progressbar tooltip menu listbox";

fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

impl Writer<'_> {
    /// `telling` is the clue that its twins lacked.
    pub fn element(&mut self, evidence: &Evidence, telling: Option<&Clue>) -> Found {
        let Some(named) = self.named(evidence) else {
            return self.marked(evidence, telling).unwrap_or_else(|| self.nameless(evidence));
        };
        match telling.and_then(|clue| self.mark(evidence, clue)) {
            Some(mark) => named.then(&format!(".and({})", mark.on(&self.page()))),
            None => named,
        }
    }

    fn named(&mut self, evidence: &Evidence) -> Option<Found> {
        let name = Some(evidence.name.as_str()).filter(|name| !name.is_empty())?;
        let is_marked = MARKS.iter().any(|kind| evidence.first(*kind).is_some());
        match evidence.kind {
            ElementKind::Field | ElementKind::Toggle => self.field(evidence, is_marked),
            ElementKind::Command | ElementKind::Text => Some(self.worded(evidence)),
            _ if is_marked => None,
            ElementKind::Frame => Some(self.css(&format!(
                "iframe{}, iframe{}",
                attribute("title=", name),
                attribute("aria-label=", name)
            ))),
            ElementKind::Region if evidence.role.is_empty() => None,
            ElementKind::Region => Some(self.by_role(&evidence.role, Some(name))),
            ElementKind::Content => {
                let (helper, tag) = (self.helper("captioned"), js::string(tag(evidence)));
                Some(Found::Whole(format!("{helper}({}, {}, {tag})", self.page(), self.source(name))))
            }
        }
    }

    fn field(&mut self, evidence: &Evidence, is_marked: bool) -> Option<Found> {
        let name = evidence.name.as_str();
        let is_in_label = evidence.path.split('/').any(|step| split_step(step).0 == "label");
        let is_native = among("input select textarea", &evidence.tag);
        let has_no_box = evidence.bounds[2] <= 1;
        Some(if evidence.first(ClueKind::Placeholder) == Some(name) {
            self.by("Placeholder", name).visible()
        } else if evidence.kind == ElementKind::Toggle && is_native && has_no_box {
            // Playwright goes from a label to its control.
            self.by("Text", name).visible()
        } else if evidence.kind == ElementKind::Toggle
            && !is_native
            && among(NAMED_ROLES, &evidence.role)
            && evidence.first(ClueKind::Caption).is_none()
        {
            self.by_role(&evidence.role, Some(name))
        } else if evidence.first(ClueKind::Caption) == Some(name) {
            if is_marked || evidence.first(ClueKind::Column).is_some() {
                return None;
            }
            let field = self.of_its_sort(evidence);
            self.beside(&[name], &field)
        } else if is_in_label && evidence.tag != "input" && !evidence.role.is_empty() {
            // To `getByLabel`, the options of a select are part of the label around it.
            self.by_role(&evidence.role, Some(name))
        } else if is_file_input(evidence) {
            self.by("Label", name)
        } else {
            self.by("Label", name).visible()
        })
    }

    fn worded(&mut self, evidence: &Evidence) -> Found {
        let name = evidence.name.as_str();
        let has_icon = evidence.first(ClueKind::Icon).or(evidence.first(ClueKind::Shape)).is_some();
        // A link around a whole card goes by the card's title.
        let is_record = evidence.scopes.iter().flat_map(|scope| &scope.key).any(|cell| cell.text == name);
        if !among(NAMED_ROLES, &evidence.role) || is_record {
            let text = self.by("Text", name);
            if !has_icon {
                return text.visible();
            }
            let titled =
                self.css(&format!("{}, {}", attribute("title=", name), attribute("aria-label=", name)));
            return self.either(&text, &titled).visible();
        }
        let named = self.by_role(&evidence.role, Some(name));
        if !has_icon {
            return named;
        }
        // The icon's own name may be a part of the accessible one.
        let has_text = format!(".filter({{ has: {} }})", self.by("Text", name).on(&self.page()));
        let showing = self.by_role(&evidence.role, None).then(&has_text);
        self.either(&named, &showing)
    }

    fn marked(&mut self, evidence: &Evidence, telling: Option<&Clue>) -> Option<Found> {
        let own = MARKS.iter().filter_map(|kind| evidence.clues.iter().find(|clue| clue.0 == *kind));
        let found = telling.into_iter().chain(own).find_map(|clue| self.mark(evidence, clue))?;
        Some(if is_file_input(evidence) { found } else { found.visible() })
    }

    fn mark(&mut self, evidence: &Evidence, Clue(kind, text): &Clue) -> Option<Found> {
        let selector = match kind {
            ClueKind::TestId => return Some(self.by_test_id(text)),
            ClueKind::Id => id_selector(text),
            ClueKind::Name => {
                let value = evidence.first(ClueKind::Value).filter(|_| evidence.kind == ElementKind::Toggle);
                attribute("name=", text) + &value.map(|value| attribute("value=", value)).unwrap_or_default()
            }
            // Evidence leaves out the parameters that a page generates.
            ClueKind::Url if evidence.kind == ElementKind::Frame => {
                format!("{}{}", tag(evidence), attribute("src*=", text.split('?').next()?))
            }
            ClueKind::Url => attribute("href$=", text),
            _ => return None,
        };
        Some(self.css(&selector))
    }

    fn nameless(&mut self, evidence: &Evidence) -> Found {
        let is_alone = evidence.twins.is_empty();
        let in_record = evidence
            .scopes
            .iter()
            .any(|scope| matches!(scope.kind, ScopeKind::Row | ScopeKind::Item | ScopeKind::Card));
        let is_field = matches!(evidence.kind, ElementKind::Field | ElementKind::Toggle | ElementKind::Frame);
        let classes: String = evidence
            .all(ClueKind::Class)
            .filter(|class| js::is_css_name(class))
            .map(|class| format!(".{class}"))
            .collect();
        let steps: Vec<_> = evidence.path.split('/').map(split_step).collect();
        let record = steps.iter().rposition(|(tag, _)| among("tr li article", tag)).filter(|_| in_record);
        // A twin's role is noted only if it is another.
        let is_alone_in_role = evidence.twins.iter().all(|twin| twin.role.is_some());
        if is_alone_in_role && among(RARE_ROLES, &evidence.role) {
            self.by_role(&evidence.role, None)
        } else if evidence.tag == "h1" {
            Found::Calls(".getByRole('heading', { level: 1 })".into())
        } else if is_alone && is_field && evidence.name.is_empty() {
            self.of_its_sort(evidence)
        } else if is_alone && !classes.is_empty() && record.is_none() && evidence.kind != ElementKind::Command
        {
            self.css(&format!("{}{classes}", tag(evidence))).visible()
        } else {
            // Its record has another place each time, and is found by its key.
            let first = record.map_or(if in_record { steps.len() - 1 } else { 0 }, |record| record + 1);
            if first < steps.len() {
                self.body.doubts.push("the element has no name, so it is found by its place".into());
            }
            let path: Vec<_> =
                steps[first..].iter().map(|(tag, place)| format!("{tag}:nth-of-type({place})")).collect();
            let placed = self.css(&(path.join(" > ") + &classes));
            if record.is_some() || path.len() < 2 {
                return placed.visible();
            }
            // The path may begin outside the dialog or landmark in which the element is looked for.
            self.css(tag(evidence)).then(&format!(".and({})", placed.on(&self.page()))).visible()
        }
    }

    fn of_its_sort(&mut self, evidence: &Evidence) -> Found {
        if is_file_input(evidence) {
            self.css("input[type=file]")
        } else if evidence.role.is_empty() {
            self.css(tag(evidence)).visible()
        } else {
            self.by_role(&evidence.role, None)
        }
    }
}

/// Pages hide these, and Playwright fills them all the same.
fn is_file_input(evidence: &Evidence) -> bool {
    evidence.tag == "input" && evidence.first(ClueKind::Type) == Some("file")
}

fn tag(evidence: &Evidence) -> &str {
    if js::is_css_name(&evidence.tag) { &evidence.tag } else { "*" }
}

/// The tag and the place of a path's step: `div2` is the second `div`, and `h32` the second `h3`.
fn split_step(step: &str) -> (&str, u32) {
    let letters = step.trim_end_matches(|each: char| each.is_ascii_digit());
    let (tag, place) = step.split_at(if letters == "h" { step.len().min(2) } else { letters.len() });
    (if js::is_css_name(tag) { tag } else { "*" }, place.parse().unwrap_or(1))
}
