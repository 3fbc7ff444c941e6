//! A stored step as an agent would have written it, so that it can be read, changed and sent back.

use cuecast_protocol::{
    ActionParts, ArgumentMut, ClueKind, ElementKind, Evidence, MASK, Query, Scope, ScopeKind, Section,
    Selector, Step, StepKind, Target, Template, WrittenBy,
};
use serde_json::{Value, json};

use crate::json::schema::Object;

/// Ends a text that was cut, and stands for a field that is too large to show.
pub(super) const CUT: &str = "…";
const TEXT_BYTES: usize = 900;
const FIELD_BYTES: usize = 2000;

/// With secrets masked, files' contents left out and long texts cut.
pub(crate) fn shown(step: &Step) -> Object {
    let mut fields = written(step);
    for (name, field) in &mut fields {
        let files = field.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
        files.for_each(|file| drop(file.remove("base64")));
        abridge(field, matches!(name.as_str(), "value" | "dialog" | "with"));
        if !field.is_string() && field.to_string().len() > FIELD_BYTES {
            *field = CUT.into();
        }
    }
    fields
}

fn abridge(value: &mut Value, masks: bool) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| abridge(field, masks)),
        Value::String(text) => {
            if masks {
                let masked =
                    Template::new(text.as_str()).substitute(|it| it.secret().map(|_| Template::new(MASK)));
                *text = masked.source().to_owned();
            }
            if text.len() > TEXT_BYTES {
                *text = format!("{}{CUT}", &text[..text.floor_char_boundary(TEXT_BYTES)]);
            }
        }
        _ => {}
    }
}

/// Whole, and without the fields that have their defaults.
pub(super) fn written(step: &Step) -> Object {
    let (kind, mut parts) = (step.action.kind(), ActionParts::from(step.action.clone()));
    let negated = kind.opposite().filter(|_| kind.spec().written_by != WrittenBy::Anyone);
    let value = match kind.spec().value {
        Some(value) if value.is_number() => Some(parts.number.to_string()),
        Some(_) => Some(parts.text.clone()),
        None => negated.map(|_| false.to_string()),
    };
    let mut fields = vec![
        ("action", json!(if kind.is_assertion() { "assert" } else { kind.name() })),
        ("check", json!(kind.is_assertion().then(|| StepKind::name(negated.unwrap_or(kind))))),
        ("target", json!(parts.target.as_ref().map(written_target))),
        ("value", json!(value)),
        ("dialog", json!(step.dialog)),
        ("timeout_ms", json!(step.timeout_ms)),
        ("healing", json!(step.healing)),
        ("section", json!((step.section != Section::Main).then_some(step.section))),
        ("ignore_outcome", flag(step.ignore_outcome)),
        ("optional", flag(step.optional)),
        ("soft", flag(step.soft)),
        ("disabled", flag(step.disabled)),
    ];
    for &argument in kind.spec().arguments {
        let value = match parts.argument_mut(argument) {
            ArgumentMut::Target(target) => json!(target.as_ref().map(written_target)),
            ArgumentMut::Flag(is_set) => flag(*is_set),
            ArgumentMut::Text(text) => json!(text),
            ArgumentMut::Number(number) => json!(number),
            ArgumentMut::Pairs(pairs) => json!((!pairs.is_empty()).then_some(&*pairs)),
            ArgumentMut::Files(files) => json!(files),
        };
        fields.push((argument.name(), value));
    }
    present(fields)
}

fn flag(is_set: bool) -> Value {
    json!(is_set.then_some(true))
}

fn present(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Object {
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.into(), value))
        .collect()
}

fn written_target(target: &Target) -> Object {
    match target {
        Target::Query(query) => written_query(query),
        Target::Locator(locator) => written_query(&nearest_query(&locator.element)),
        Target::Selectors(selectors) => present([("css", json!(selectors.clearest()))]),
    }
}

fn written_query(Query { selector, has_text, within }: &Query) -> Object {
    let (key, text, name) = match selector {
        Selector::Role { role, name } => ("role", role, name.as_ref()),
        Selector::Ref(text) => ("ref", text, None),
        Selector::Label(text) => ("label", text, None),
        Selector::Text(text) => ("text", text, None),
        Selector::Placeholder(text) => ("placeholder", text, None),
        Selector::TestId(text) => ("test_id", text, None),
        Selector::Css(text) => ("css", text, None),
    };
    let within = within.as_deref().map(written_query);
    present([
        (key, json!(text)),
        ("name", json!(name)),
        ("has_text", json!(has_text)),
        ("within", json!(within)),
    ])
}

/// It says less than the evidence, which is why a target that comes back unchanged keeps that. It names the element's
/// record, so that a target made from it by changing a name stays on that record.
fn nearest_query(element: &Evidence) -> Query {
    let is_the_row = |scope: &&Scope| scope.kind == ScopeKind::Row && element.role == "row";
    let own = element.scopes.first().filter(is_the_row);
    let around = element.scopes[usize::from(own.is_some())..].iter().rev();
    let within = around
        .filter_map(container)
        .fold(None, |outer, inner| Some(Box::new(Query { within: outer, ..inner })));
    let query = own.and_then(container).unwrap_or(Query {
        selector: selector(element),
        has_text: None,
        within: None,
    });
    let group = element.first(ClueKind::Group).filter(|_| !element.twins.is_empty());
    let Some(legend) = group else { return Query { within, ..query } };
    let selector = Selector::Role { role: "group".into(), name: Some(legend.into()) };
    Query { within: Some(Box::new(Query { selector, has_text: None, within })), ..query }
}

fn container(scope: &Scope) -> Option<Query> {
    let selector = match scope.kind {
        ScopeKind::Row => Selector::Role { role: "row".into(), name: None },
        ScopeKind::Dialog => Selector::Role { role: "dialog".into(), name: None },
        ScopeKind::Item => Selector::Css("li, article, [role=listitem], [role=treeitem]".into()),
        // Nothing says which element holds these, but the record must at least be on the page.
        ScopeKind::Card | ScopeKind::Block | ScopeKind::Line if !scope.key.is_empty() => {
            Selector::Css("*".into())
        }
        _ => return None,
    };
    Some(Query { selector, has_text: scope.key.first().map(|cell| cell.text.clone()), within: None })
}

fn selector(element: &Evidence) -> Selector {
    let Evidence { kind, tag, role, name, .. } = element;
    let clue = |kind| element.first(kind).map(String::from);
    // The name of an element whose content is checked is its caption, which no query knows it by.
    let name = Some(name.clone()).filter(|name| !name.is_empty() && *kind != ElementKind::Content);
    match name {
        Some(name) if element.first(ClueKind::Placeholder) == Some(name.as_str()) => {
            Selector::Placeholder(name)
        }
        Some(name) if *kind == ElementKind::Field => Selector::Label(name),
        Some(name) if role.is_empty() || *kind == ElementKind::Text => Selector::Text(name),
        Some(name) => Selector::Role { role: role.clone(), name: Some(name) },
        None => {
            let attribute = |name, kind| Some(format!("[{name}={}]", json!(clue(kind)?)));
            let css = attribute("id", ClueKind::Id).or_else(|| attribute("name", ClueKind::Name));
            let by_role = || (!role.is_empty()).then(|| Selector::Role { role: role.clone(), name: None });
            let by_class =
                || Selector::Css(tag.clone() + &attribute("class~", ClueKind::Class).unwrap_or_default());
            (clue(ClueKind::TestId).map(Selector::TestId))
                .or_else(|| clue(ClueKind::Placeholder).map(Selector::Placeholder))
                .or(css.map(Selector::Css))
                .or_else(by_role)
                .unwrap_or_else(by_class)
        }
    }
}

/// Which of the page's fields, or other elements, a recorded step means.
pub(crate) fn surroundings(step: &Step) -> Option<Object> {
    let Target::Locator(locator) = *step.action.targets().first()? else { return None };
    let element = &locator.element;
    let is_field = matches!(element.kind, ElementKind::Field | ElementKind::Toggle);
    let own_name = Some(element.name.as_str())
        .filter(|it| !it.is_empty() && element.first(ClueKind::Placeholder) != Some(*it));
    let scope =
        |kinds: &[ScopeKind]| element.scopes.iter().find(|it| kinds.contains(&it.kind)).map(Scope::label);
    let form = [ClueKind::Group, ClueKind::Panel, ClueKind::Heading]
        .into_iter()
        .find_map(|kind| element.first(kind));
    let mut fields = present([
        ("label", json!(own_name.or(element.first(ClueKind::Caption)).filter(|_| is_field))),
        ("name_attribute", json!(element.first(ClueKind::Name).filter(|_| is_field))),
        ("form", json!(form.filter(|_| is_field))),
        ("dialog", json!(scope(&[ScopeKind::Dialog]))),
        ("row", json!(scope(&[ScopeKind::Row, ScopeKind::Item, ScopeKind::Card]))),
        ("column", json!(element.first(ClueKind::Column))),
        ("among_namesakes", json!(element.among_twins.map(|it| format!("{} of {}", it.index + 1, it.of)))),
    ]);
    fields.values_mut().for_each(|field| abridge(field, true));
    Some(fields).filter(|fields| !fields.is_empty())
}
