//! Printing what came from pages, repositories and colleagues.

/// Prints one line, in which no text can move the cursor or start a line that a CI system would obey.
macro_rules! say {
    ($($format:tt)*) => { println!("{}", format!($($format)*).replace(char::is_control, " ")) };
}
pub(crate) use say;

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
