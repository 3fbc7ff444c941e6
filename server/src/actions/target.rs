//! Targets, as an agent writes them.

use cuecast_protocol::{Query, Selector, Target};

use crate::Result;
use crate::fields::{Field, Fields};

const SELECTORS: [&str; 7] = ["ref", "role", "label", "text", "placeholder", "test_id", "css"];

/// For a query that is no step's, and so is not validated with one.
pub(crate) fn query(field: Field) -> Result<Query> {
    field.object(|fields| {
        let query = level(fields)?;
        query.validate().map_err(|invalid| super::refusal(fields.path(), invalid))?;
        Ok(query)
    })
}

pub(super) fn target(field: Field) -> Result<Target> {
    field.object(level).map(Target::Query)
}

fn level(fields: &mut Fields) -> Result<Query> {
    for name in SELECTORS.into_iter().chain(["name", "has_text"]) {
        fields.ignore_if_blank(name);
    }
    Ok(Query {
        selector: selector(fields)?,
        has_text: fields.optional("has_text", Field::text)?,
        within: fields.optional("within", |within| within.object(level))?.map(Box::new),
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
    let value = fields.required(kind, Field::text)?;
    Ok(match kind {
        "ref" => Selector::Ref(value),
        "role" => Selector::Role {
            role: value.trim().to_ascii_lowercase(),
            name: fields.optional("name", Field::text)?,
        },
        "label" => Selector::Label(value),
        "text" => Selector::Text(value),
        "placeholder" => Selector::Placeholder(value),
        "test_id" => Selector::TestId(value),
        _ => Selector::Css(value),
    })
}
