//! Recording by hand: from a person's input in a page to a saved case.

pub mod api;
