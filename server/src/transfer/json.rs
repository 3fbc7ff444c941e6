//! Takes a JSON file apart without parsing it, so that a part's cost is known before it is paid. Parsed, `[0,0,0]` takes
//! 16 times its size, and `{"a":0}` 100 times.

use serde::Deserialize;
use serde::de::DeserializeOwned;
pub(super) use serde_json::value::RawValue;

use super::budget::Budget;
use crate::json::text::{children, outside_strings};
use crate::text::text;
use crate::{Error, Result, json};

/// A node of the map in a `serde_json::Value`.
const OBJECT_BYTES: usize = 700;
const ARRAY_BYTES: usize = 128;
/// A string's header and smallest allocation, or a small struct.
const VALUE_BYTES: usize = 56;
/// Far more than is kept of a name, so that a password in one is still found whole.
const MAX_LABEL_BYTES: usize = 8192;

/// What a piece of JSON consists of.
#[derive(Default)]
pub(super) struct Shape {
    /// The bytes in its strings.
    pub text: usize,
    /// The members of its arrays and objects.
    pub values: usize,
    keys: usize,
    objects: usize,
    arrays: usize,
}

impl Shape {
    pub fn of(json: &[u8]) -> Self {
        let mut shape = Self { text: json.len(), ..Self::default() };
        for (_, byte) in outside_strings(json) {
            shape.text -= 1;
            match byte {
                b'{' => shape.objects += 1,
                b'[' => shape.arrays += 1,
                b',' => shape.values += 1,
                b':' => shape.keys += 1,
                _ => {}
            }
        }
        shape.values += shape.objects + shape.arrays;
        shape
    }

    /// The memory that it takes as structs.
    pub fn typed_bytes(&self) -> usize {
        self.text + VALUE_BYTES * self.values
    }

    /// The memory that it takes as maps and lists.
    pub fn tree_bytes(&self) -> usize {
        self.typed_bytes() + VALUE_BYTES * self.keys + OBJECT_BYTES * self.objects + ARRAY_BYTES * self.arrays
    }
}

/// Reads an object as a struct whose fields are all left unparsed, which takes no memory.
pub(super) fn outline<'a, T: Deserialize<'a>>(place: &str, json: &'a str) -> Result<T> {
    if !json.starts_with('{') {
        return Err(Error::invalid(place, text!("must-be-json", what = "object")));
    }
    json::parse(place, json.as_bytes())
}

/// The items of an array. One that is absent has none.
pub(super) fn items<'a>(
    place: &str,
    array: Option<&'a RawValue>,
) -> Result<impl Iterator<Item = &'a RawValue> + Clone + use<'a>> {
    if array.is_some_and(|array| !array.get().starts_with('[')) {
        return Err(Error::invalid(place, text!("must-be-json", what = "array")));
    }
    Ok(children(array.unwrap_or(RawValue::NULL)))
}

/// Parses a part if the budget has room for that. The caller holds whatever it keeps.
pub(super) fn parse<T: DeserializeOwned>(place: &str, json: &str, budget: &Budget) -> Result<(T, Shape)> {
    let shape = Shape::of(json.as_bytes());
    // Serde buffers what is tagged or flattened, and an error of its own quotes a string twice, with escapes.
    budget.fits(2 * (shape.tree_bytes() + growth_by_escapes(json)) + shape.text)?;
    match serde_json::from_str(json).map_err(|error| error.is_data()) {
        Ok(value) => Ok((value, shape)),
        Err(true) => Err(json::refusal::<T>(place, json.as_bytes())),
        Err(false) => Err(Error::invalid(place, text!("import-bad-value"))),
    }
}

/// Parses a part that is kept until it has been saved.
pub(super) fn hold<T: DeserializeOwned>(place: &str, json: &RawValue, budget: &mut Budget) -> Result<T> {
    let (value, shape) = parse(place, json.get(), budget)?;
    budget.hold(shape.tree_bytes()).map(|()| value)
}

/// The start of a name or an id. One that is absent is empty.
pub(super) fn label(place: &str, json: Option<&RawValue>, budget: &mut Budget) -> Result<String> {
    let Some(json) = json else { return Ok(String::new()) };
    let label = shortened(parse(place, json.get(), budget)?.0);
    budget.hold(VALUE_BYTES + label.len()).map(|()| label)
}

pub(super) fn shortened(mut label: String) -> String {
    label.truncate(label.floor_char_boundary(MAX_LABEL_BYTES));
    label.shrink_to_fit();
    label
}

fn growth_by_escapes(json: &str) -> usize {
    if json.is_ascii() {
        return 5 * json.matches('\x7f').count();
    }
    json.chars().filter(|c| *c > '~').map(|c| c.escape_debug().len().saturating_sub(c.len_utf8())).sum()
}
