//! What a person's pointer did besides pressing: the hovers that revealed an element, and where a drag ended.

mod drop;
mod hover;
#[cfg(test)]
mod tests;

pub use drop::{DropTarget, drop_place, is_slider_track};
pub use hover::{Hover, Stop, Trail, hovers};
