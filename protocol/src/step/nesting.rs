//! Where a step stands once a case's calls have been expanded into one list.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Step;
use crate::{Argument, Template};

/// Only the steps of a job or a report have one, and only if their case calls a flow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Nesting {
    /// The number of the case's step, and then of the step in each flow on the way, all counted from 1.
    pub path: Vec<u32>,
    /// For a call: the values that it does not give, and that its flow's steps use. They are expanded inside the flow.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, Template>,
}

impl Step {
    /// `index` is its own, in the expanded list.
    pub fn path(&self, index: usize) -> Cow<'_, [u32]> {
        match &self.nesting {
            Some(nesting) => Cow::Borrowed(&nesting.path),
            None => Cow::Owned(vec![index as u32 + 1]),
        }
    }

    /// How many calls it is inside.
    pub fn depth(&self) -> usize {
        self.nesting.as_ref().map_or(0, |nesting| nesting.path.len().saturating_sub(1))
    }

    /// `3`, or `3.2` for the second step of the flow that step 3 calls.
    pub fn label(&self, index: usize) -> String {
        self.path(index).iter().map(u32::to_string).collect::<Vec<_>>().join(".")
    }

    /// Its label, for a message.
    pub fn number(&self, index: usize) -> Argument {
        match self.path(index)[..] {
            [number] => number.into(),
            _ => self.label(index).into(),
        }
    }
}
