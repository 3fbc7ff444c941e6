//! Printing what came from pages, repositories and colleagues.

/// Prints one [sanitised] line.
macro_rules! outln {
    ($($format:tt)*) => { println!("{}", $crate::terminal::sanitised(&format!($($format)*))) };
}
pub(crate) use outln;

/// The same on standard error.
macro_rules! errln {
    ($($format:tt)*) => { eprintln!("{}", $crate::terminal::sanitised(&format!($($format)*))) };
}
pub(crate) use errln;

/// The text as one line that cannot move the cursor, reverse what follows, or give a CI system a command.
pub fn sanitised(text: &str) -> String {
    let steers =
        |each: char| each.is_control() || matches!(each, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // GitHub Actions, Azure Pipelines and TeamCity obey these anywhere in a line.
    let line = ["[", "vso[", "teamcity["].iter().fold(text.replace(steers, " "), |line, mark| {
        line.replace(&format!("##{mark}"), &format!("## {mark}"))
    });
    if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::sanitised;

    #[test]
    fn no_text_steers_a_terminal_or_a_ci_system() {
        assert_eq!(sanitised("a\u{1b}[2J\n\u{202e}b ##[error]c"), "a [2J  b ## [error]c");
        assert_eq!(sanitised("\n ::error::x"), "  : :error::x");
        assert_eq!(sanitised("<b>\"茶\" a::b ## 1"), "<b>\"茶\" a::b ## 1");
    }
}
