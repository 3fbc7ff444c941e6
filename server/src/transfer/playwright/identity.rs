//! What makes a recorded element the right one: its frames, its row or dialog, and what told it from its twins.

use cuecast_protocol::{Cell, Clue, ClueKind, Evidence, Locator, Ordinal, Scope, ScopeKind, Text};

use super::targets::{Found, nested};
use super::writer::{Gap, Writer};

/// The clues that a locator can ask for, the surest first.
const TELLING: [ClueKind; 9] = [
    ClueKind::TestId,
    ClueKind::Id,
    ClueKind::Name,
    ClueKind::Url,
    ClueKind::Landmark,
    ClueKind::Group,
    ClueKind::Heading,
    ClueKind::Panel,
    ClueKind::Outline,
];

impl Writer<'_> {
    pub fn recorded(&mut self, locator: &Locator) -> Result<Found, Gap> {
        let mut levels = Vec::new();
        for frame in &locator.frames {
            levels.push(self.identified(frame, &levels)?.content());
        }
        levels.push(self.identified(&locator.element, &levels)?);
        nested(levels)
    }

    fn identified(&mut self, evidence: &Evidence, frames: &[Found]) -> Result<Found, Gap> {
        let telling = telling_clue(evidence);
        let mut found = self.element(evidence, telling);
        match telling {
            Some(Clue(ClueKind::Group | ClueKind::Heading | ClueKind::Outline, title)) => {
                found = self.beside(&[title], &found)
            }
            Some(Clue(ClueKind::Landmark, role)) => found = found.inside(self.by_role(role, None)),
            Some(Clue(ClueKind::Panel, name)) => found = found.inside(self.by_role("tabpanel", Some(name))),
            _ => {}
        }
        for (depth, scope) in evidence.scopes.iter().enumerate() {
            found = self.scoped(found, scope, evidence, depth == 0);
        }
        let by_order = evidence
            .among_twins
            .filter(|place| place.of > 1 && telling.is_none() && !evidence.name.is_empty());
        let Some(Ordinal { index, of }) = by_order else { return Ok(found) };
        // Order says nothing once their number has changed.
        let all = nested([frames, std::slice::from_ref(&found)].concat())?.on(&self.page());
        self.line(format!("await expect({all}).toHaveCount({of});"));
        Ok(Found::Whole(found.on(&self.page())).then(&format!(".nth({index})")))
    }

    fn scoped(&mut self, found: Found, scope: &Scope, evidence: &Evidence, is_innermost: bool) -> Found {
        let page = self.page();
        let mut keys = texts(scope.key.iter().chain(&scope.also));
        let is_itself = is_innermost && evidence.name.is_empty();
        match scope.kind {
            ScopeKind::Row if is_itself && evidence.role == "row" => self.showing("row", &keys),
            ScopeKind::Item if is_itself && matches!(evidence.role.as_str(), "listitem" | "article") => {
                self.showing(&evidence.role, &keys)
            }
            ScopeKind::Row => found.inside(self.showing("row", &keys)),
            ScopeKind::Item | ScopeKind::Card | ScopeKind::Block | ScopeKind::Branch => {
                keys.retain(|key| *key != evidence.name);
                self.beside(&keys, &found)
            }
            ScopeKind::Dialog => {
                let title = scope.key.first().map(|title| format!(", {}", self.wording(&title.text)));
                let mut dialog = format!("{}({page}{})", self.helper("dialog"), title.unwrap_or_default());
                for question in &scope.also {
                    dialog += &format!(
                        ".filter({{ hasText: {} }})",
                        self.source(question.text.trim_end_matches('…'))
                    );
                }
                let dialog = Found::Whole(dialog);
                if evidence.role.ends_with("dialog") { found } else { found.inside(dialog) }
            }
            ScopeKind::Popup
                if matches!(evidence.role.as_str(), "menu" | "listbox" | "tooltip" | "dialog") =>
            {
                found
            }
            ScopeKind::Popup => found.inside(Found::Whole(format!("{}({page})", self.helper("popup")))),
            ScopeKind::Day | ScopeKind::Date | ScopeKind::Line => {
                self.body
                    .doubts
                    .push(format!("nothing here makes sure that it is the one of the {}", Text::from(scope)));
                found
            }
            ScopeKind::Month => {
                self.body
                    .doubts
                    .push(format!("nothing here makes sure that the calendar shows {}", scope.label()));
                found
            }
        }
    }

    fn showing(&mut self, role: &str, texts: &[&str]) -> Found {
        let mut found = self.by_role(role, None);
        for text in texts {
            found = found.then(&format!(".filter({{ has: {} }})", self.by("Text", text).on(&self.page())));
        }
        found
    }

    pub fn beside(&mut self, texts: &[impl AsRef<str>], target: &Found) -> Found {
        if texts.is_empty() {
            return target.clone();
        }
        let texts: Vec<_> = texts.iter().map(|text| self.wording(text.as_ref())).collect();
        let page = self.page();
        Found::Whole(format!(
            "{}({page}, [{}], {})",
            self.helper("beside"),
            texts.join(", "),
            target.on(&page)
        ))
    }
}

fn texts<'a>(cells: impl Iterator<Item = &'a Cell>) -> Vec<&'a str> {
    cells.map(|cell| cell.text.as_str()).filter(|text| !text.is_empty()).collect()
}

/// A clue that every twin lacked.
fn telling_clue(evidence: &Evidence) -> Option<&Clue> {
    let is_telling = |index: &usize| {
        !evidence.twins.is_empty() && evidence.twins.iter().all(|twin| twin.lacks.contains(index))
    };
    let telling: Vec<_> =
        (0..evidence.clues.len()).filter(is_telling).map(|index| &evidence.clues[index]).collect();
    TELLING.iter().find_map(|kind| telling.iter().copied().find(|clue| clue.0 == *kind))
}
