//! Lists that come a page at a time. A cursor is the id of the last item of the page before.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::text;
use crate::{Error, Result};

pub(crate) const PAGE_SIZE: usize = 50;
/// One more than a page, which shows whether another follows.
pub(crate) const ROWS_TO_READ: u32 = PAGE_SIZE as u32 + 1;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    /// The next_cursor of the page before.
    pub cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Page_{T}")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The page that `items` begin with.
    pub(crate) fn first_of(mut items: Vec<T>, id: impl Fn(&T) -> &str) -> Self {
        let next_cursor = (items.len() > PAGE_SIZE).then(|| id(&items[PAGE_SIZE - 1]).to_owned());
        items.truncate(PAGE_SIZE);
        Self { items, next_cursor }
    }

    /// A page of a list that is short enough to read whole.
    pub(crate) fn within(mut all: Vec<T>, cursor: Option<&str>, id: impl Fn(&T) -> &str) -> Result<Self> {
        if let Some(cursor) = cursor {
            let last_seen = all.iter().position(|item| id(item) == cursor).ok_or_else(unknown_cursor)?;
            all.drain(..=last_seen);
        }
        Ok(Self::first_of(all, id))
    }
}

/// For a list that cannot change, whose cursor is the number of items given so far.
pub(crate) fn offset_in(cursor: Option<&str>) -> Result<usize> {
    cursor.map_or(Ok(0), str::parse::<u32>).map(|offset| offset as usize).map_err(|_| unknown_cursor())
}

pub(crate) fn unknown_cursor() -> Error {
    Error::invalid("cursor", text!("cursor-is-unknown"))
}
