//! A three-way merge of the things that have no revisions, field by field and variable by variable.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Result;
use crate::cases::plans::MAX_CASES;
use crate::console::live;

/// Begins the key of each of an environment's variables.
pub(super) const VARIABLE: &str = "variables.";

/// A draft's fields, by key. One that is absent is null.
#[derive(Default)]
pub(super) struct Parts(pub BTreeMap<String, Value>);

/// A part that both sides changed, each in another way.
pub(super) struct Clash {
    pub key: String,
    pub theirs: Value,
    pub ours: Value,
}

impl Parts {
    pub fn of(draft: &impl Serialize) -> Self {
        let mut parts: BTreeMap<String, Value> = serde_json::from_value(json!(draft)).unwrap_or_default();
        if let Some(Value::Object(variables)) = parts.remove("variables") {
            parts.extend(variables.into_iter().map(|(name, value)| (format!("{VARIABLE}{name}"), value)));
        }
        Self(parts)
    }

    pub fn into_draft<D: DeserializeOwned>(self) -> Result<D> {
        let mut draft = json!({});
        for (key, value) in self.0.into_iter().filter(|(_, value)| !value.is_null()) {
            match key.strip_prefix(VARIABLE) {
                Some(name) => draft["variables"][name] = value,
                None => draft[key] = value,
            }
        }
        Ok(serde_json::from_value(draft)?)
    }

    /// Enough to tell later which parts have changed, and small enough to travel in a form.
    pub fn fingerprints(&self) -> Self {
        Self(self.0.iter().map(|(key, value)| (key.clone(), fingerprint(value))).collect())
    }

    fn get(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }
}

/// A list stays whole, since its items are merged one by one.
fn fingerprint(value: &Value) -> Value {
    if value.is_array() || value.is_null() { value.clone() } else { hash(value).into() }
}

pub(super) fn hash(value: &Value) -> String {
    format!("{:x}", live::version(value.to_string()))
}

/// `opened` has the fingerprints of what both sides started from. The parts that clash are left out of the result.
pub(super) fn merge(opened: &Parts, theirs: &Parts, ours: &Parts) -> (Parts, Vec<Clash>) {
    let (mut merged, mut clashes) = (Parts::default(), Vec::new());
    for key in theirs.0.keys().chain(ours.0.keys()).cloned().collect::<BTreeSet<_>>() {
        let (theirs, ours) = (theirs.get(&key), ours.get(&key));
        match merge_part(opened.get(&key), theirs, ours) {
            Some(value) => merged.0.extend([(key, value)]),
            None => clashes.push(Clash { key, theirs: theirs.clone(), ours: ours.clone() }),
        }
    }
    (merged, clashes)
}

fn merge_part(opened: &Value, theirs: &Value, ours: &Value) -> Option<Value> {
    if theirs == ours || fingerprint(theirs) == *opened {
        Some(ours.clone())
    } else if fingerprint(ours) == *opened {
        Some(theirs.clone())
    } else {
        merge_lists(items(opened)?, items(theirs)?, items(ours)?).map(Value::Array)
    }
}

/// A longer list is refused later, and would be slow to merge.
fn items(list: &Value) -> Option<&[Value]> {
    list.as_array().map(Vec::as_slice).filter(|items| items.len() <= MAX_CASES)
}

/// Keeps what either side added and drops what either removed. `None` if each put the items in another order.
fn merge_lists(opened: &[Value], theirs: &[Value], ours: &[Value]) -> Option<Vec<Value>> {
    let is_shared = |item: &&Value| [opened, theirs, ours].iter().all(|list| list.contains(item));
    let agree =
        |one: &[Value], other: &[Value]| one.iter().filter(is_shared).eq(other.iter().filter(is_shared));
    let (leading, other) = match agree(theirs, opened) {
        true => (ours, theirs),
        false if agree(ours, opened) || agree(ours, theirs) => (theirs, ours),
        false => return None,
    };
    let mut merged = leading.to_vec();
    merged.retain(|item| other.contains(item) || !opened.contains(item));
    let mut next = 0;
    for item in other {
        if let Some(index) = merged.iter().position(|each| each == item) {
            next = index + 1;
        } else if !opened.contains(item) {
            merged.insert(next, item.clone());
            next += 1;
        }
    }
    Some(merged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_merge_unless_both_sides_reordered_them() {
        let list = |letters: &str| json!(letters.chars().collect::<Vec<_>>());
        for (theirs, ours, merged) in [
            ("abcx", "abcy", Some("abcxy")),
            ("xabc", "ac", Some("xac")),
            ("cba", "abyc", Some("cbya")),
            ("ab", "bc", Some("b")),
            ("abcx", "xabc", Some("xabc")),
            ("bac", "acb", None),
        ] {
            assert_eq!(
                merge_part(&list("abc"), &list(theirs), &list(ours)),
                merged.map(list),
                "{theirs} {ours}"
            );
        }
    }

    #[test]
    fn variables_merge_one_by_one_and_an_edit_clashes_with_a_removal() {
        let parts = |variables: Value| Parts::of(&json!({"name": "Staging", "variables": variables}));
        let opened = parts(json!({"a": "1", "b": "1", "c": "1"})).fingerprints();
        let (theirs, ours) =
            (parts(json!({"a": "2", "d": "2"})), parts(json!({"a": "1", "b": "1", "c": "3"})));
        let (merged, clashes) = merge(&opened, &theirs, &ours);
        assert_eq!(merged.into_draft::<Value>().unwrap()["variables"], json!({"a": "2", "d": "2"}));
        assert_eq!(clashes.iter().map(|clash| &*clash.key).collect::<Vec<_>>(), ["variables.c"]);
    }
}
