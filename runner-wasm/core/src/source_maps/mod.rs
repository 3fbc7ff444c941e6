//! Finds the source maps of a page's scripts, for coverage and for stack traces.

mod scripts;
mod stacks;

pub use self::scripts::{SourceMapLocation, debugger_statements, in_page, locate_source_map};
pub use self::stacks::{FrameSource, Stacks};
