//! Messages in the language of whoever reads a page.

use cuecast_protocol::Language;
pub use cuecast_protocol::Text;
pub(crate) use cuecast_protocol::{is_message_key as is_key, text};

/// `t!(reader, "cases-moved", count = 3)`: a message in the language of anything that [`Reads`].
macro_rules! t {
    ($reader:expr, $($message:tt)+) => {{
        use $crate::text::Reads as _;
        $crate::text::text!($($message)+).say($reader.language())
    }};
}
pub(crate) use t;

pub(crate) trait Reads {
    fn language(&self) -> Language;
}

impl Reads for Language {
    fn language(&self) -> Language {
        *self
    }
}

/// The `lang` of an element that shows `text`. Plain text is a sentence that an earlier release stored, or Chrome's.
pub(crate) fn lang_of(text: &Text) -> Option<&'static str> {
    matches!(text, Text::Plain(_)).then_some(Language::English.tag())
}
