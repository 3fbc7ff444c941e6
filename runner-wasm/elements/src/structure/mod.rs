//! What a page draws as one thing and its DOM does not: rows that are split over tables, and trees that are flat.

pub mod rows;
pub mod trees;
