//! Brings what an earlier release stored up to [`FORMAT_VERSION`]. Each function leaves the present format as it is.
//!
//! Version 1 kept `cut_off` and `must_move` in a step's `effects`, and the case's opening in its first step's. It had no
//! step ids: the server gives those, since it takes a case's whole history.

use serde_json::{Map, Value};

use crate::{FORMAT_VERSION, Text, text};

/// Refuses what a later release wrote, which this one could misread.
pub fn check_version(version: u64) -> Result<(), Text> {
    match version > FORMAT_VERSION.into() {
        true => Err(text!("format-too-new", version = version, known = FORMAT_VERSION)),
        false => Ok(()),
    }
}

/// Gives the opening that the step held, which belongs to its case if it is the first.
pub fn step(step: &mut Value) -> Option<Value> {
    let step = step.as_object_mut()?;
    let effects = step.get_mut("effects")?.as_object_mut()?;
    let flags = ["must_move", "cut_off"].map(|name| effects.remove_entry(name));
    let opening = take_opening(effects);
    if effects.is_empty() {
        step.remove("effects");
    }
    step.extend(flags.into_iter().flatten());
    opening
}

/// A revision of a case, or a case of an export.
pub fn case(case: &mut Value) {
    let openings: Vec<_> = items(case, "steps").map(step).collect();
    if let Some(Some(opening)) = openings.into_iter().next() {
        case["opening"] = opening;
    }
}

pub fn result(result: &mut Value) {
    if let Some(opening) = result.get_mut("observed").and_then(Value::as_object_mut).and_then(take_opening) {
        result["opening"] = opening;
    }
}

/// A manual recording that a browser has kept. It has always had an opening of its own.
pub fn draft(draft: &mut Value) -> Result<(), Text> {
    check_version(draft["format"].as_u64().unwrap_or(1))?;
    items(draft, "entries").filter_map(|entry| entry.get_mut("step")).for_each(|each| drop(step(each)));
    if let Some(fields) = draft.as_object_mut() {
        let reports = fields.remove("heard");
        fields.extend(reports.map(|reports| ("last_reports".into(), reports)));
        fields.insert("format".into(), FORMAT_VERSION.into());
    }
    Ok(())
}

fn take_opening(effects: &mut Map<String, Value>) -> Option<Value> {
    let moved = [("opening_requests", "requests"), ("opening_outcome", "outcome")]
        .map(|(old, new)| Some((new.to_owned(), effects.remove(old)?)));
    let opening: Map<_, _> = moved.into_iter().flatten().collect();
    (!opening.is_empty()).then(|| opening.into())
}

fn items<'a>(object: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn old_step() -> Value {
        json!({"action": "press", "key": "a", "effects": {
            "navigates": true, "must_move": true, "cut_off": true, "opening_requests": [], "opening_outcome": {"download": true},
        }})
    }

    fn new_step() -> Value {
        json!({"action": "press", "key": "a", "effects": {"navigates": true}, "must_move": true, "cut_off": true})
    }

    #[test]
    fn a_case_takes_its_first_steps_opening_and_a_second_upgrade_changes_nothing() {
        let mut stored = json!({"steps": [old_step(), {"effects": {"opening_outcome": {}}}]});
        for _ in 0..2 {
            case(&mut stored);
            let opening = json!({"requests": [], "outcome": {"download": true}});
            assert_eq!(stored, json!({"opening": opening, "steps": [new_step(), {}]}));
        }
    }

    #[test]
    fn a_result_keeps_the_opening_apart_from_what_its_step_set_off() {
        let mut stored = json!({"observed": {"routes": true, "opening_outcome": {}}});
        result(&mut stored);
        assert_eq!(stored, json!({"observed": {"routes": true}, "opening": {"outcome": {}}}));
    }

    #[test]
    fn a_draft_is_upgraded_unless_a_later_release_wrote_it() {
        let mut stored = json!({"entries": [{"step": old_step()}], "heard": {}});
        draft(&mut stored).unwrap();
        assert_eq!(
            stored,
            json!({"format": FORMAT_VERSION, "entries": [{"step": new_step()}], "last_reports": {}})
        );
        let refusal = draft(&mut json!({"format": 99})).unwrap_err().to_string();
        assert!(refusal.starts_with("has version 99 of the format"), "{refusal}");
    }
}
