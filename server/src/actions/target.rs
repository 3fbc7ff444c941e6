//! Targets, as an agent writes them.

use cuecast_protocol::{Query, Selector};

use crate::Result;
use crate::fields::{Field, Fields};

const MAX_LEVELS: usize = 8;
const MAX_TEXT_BYTES: usize = 4096;
const SELECTORS: [&str; 7] = ["ref", "role", "label", "text", "placeholder", "test_id", "css"];

pub(crate) fn query(field: Field) -> Result<Query> {
    field.object(|fields| level(fields, 1))
}

fn level(fields: &mut Fields, depth: usize) -> Result<Query> {
    if depth > MAX_LEVELS {
        return Err(fields.refuse(format!("is nested too deeply: a target has at most {MAX_LEVELS} levels")));
    }
    for name in SELECTORS.into_iter().chain(["name", "has_text"]) {
        fields.ignore_if_blank(name);
    }
    Ok(Query {
        selector: selector(fields)?,
        has_text: fields.optional("has_text", text)?,
        within: fields
            .optional("within", |within| within.object(|outer| level(outer, depth + 1)))?
            .map(Box::new),
    })
}

fn selector(fields: &mut Fields) -> Result<Selector> {
    let given: Vec<_> = SELECTORS.into_iter().filter(|name| fields.has(name)).collect();
    let [kind] = given[..] else {
        let found = if given.is_empty() { "none".to_owned() } else { given.join(" and ") };
        return Err(fields.refuse(format!(
            "needs exactly one of {}, and has {found}. Narrow it with name (for a role), has_text or within",
            SELECTORS.join(", ")
        )));
    };
    let value = fields.required(kind, text)?;
    Ok(match kind {
        "ref" => Selector::Ref(value),
        "role" => {
            Selector::Role { role: value.trim().to_ascii_lowercase(), name: fields.optional("name", text)? }
        }
        "label" => Selector::Label(value),
        "text" => Selector::Text(value),
        "placeholder" => Selector::Placeholder(value),
        "test_id" => Selector::TestId(value),
        _ => Selector::Css(value),
    })
}

fn text(field: Field) -> Result<String> {
    field.filled(MAX_TEXT_BYTES)
}
