//! Makes a typed value one that no other run types.

use crate::template::Reference;
use crate::{Day, Step, Template};

/// The length of `{{$digits}}`.
const DIGITS: usize = 8;

pub(super) fn is_unique(value: &Template) -> bool {
    value.references().any(|each| matches!(each, Reference::Generated(_)) && each.date().is_none())
}

/// What the step at `index` would type. It keeps the shape that the field may demand: an email address stays one, and a
/// phone number keeps its length. There is none for a date, a short number, or a value with a secret.
pub fn made_unique(steps: &[Step], index: usize) -> Option<Template> {
    let value = steps.get(index)?.typed()?;
    let text = value.source().trim();
    if text.is_empty() || is_unique(value) || super::has_secret(value) || Day::in_value(value).is_some() {
        return None;
    }
    let source = if !text.contains(char::is_alphabetic) {
        let start = text.len().checked_sub(DIGITS)?;
        text.get(start..).filter(|end| end.chars().all(|each| each.is_ascii_digit()))?;
        // Two numbers may differ only in the digits that are replaced.
        let is_free = |reference: &String| {
            steps.iter().filter_map(Step::typed).all(|typed| !typed.source().contains(reference))
        };
        let labelled = (2..).map(|label: usize| Reference::Generated(&format!("digits:{label}")).to_string());
        let digits = std::iter::once("{{$digits}}".to_owned()).chain(labelled).find(is_free)?;
        format!("{}{digits}", &text[..start])
    } else if text.contains(char::is_whitespace) {
        format!("{text} {{{{$unique}}}}")
    } else {
        let (name, domain) = text.split_at(text.rfind('@').unwrap_or(text.len()));
        format!("{name}{{{{$unique}}}}{domain}")
    };
    Some(Template::new(source))
}
