//! Text as JavaScript source. Nothing that a page or a person wrote gets into a test but through here.

/// Could end a line or a comment, or make an editor show the code in another order.
fn is_unprintable(each: char) -> bool {
    each.is_control() || matches!(each, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// With a backslash before each of `special`.
fn escaped(text: &str, special: &str) -> String {
    let escape = |each: char| match each {
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if is_unprintable(each) => format!("\\u{:04x}", u32::from(each)),
        _ if each == '\\' || special.contains(each) => format!("\\{each}"),
        _ => each.to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn string(text: &str) -> String {
    format!("'{}'", escaped(text, "'"))
}

/// For use between backticks.
pub fn template_text(text: &str) -> String {
    escaped(text, "`").replace("${", "\\${")
}

/// A pattern that matches just `text`. It is fit for use between slashes.
pub fn pattern_text(text: &str) -> String {
    escaped(text, "^$.*+?()[]{}|/")
}

pub fn comment(text: &str) -> String {
    format!("// {}", text.replace(is_unprintable, " "))
}

/// For use between double quotes in a selector.
pub fn css_text(text: &str) -> String {
    let escape = |each: char| match each {
        '"' | '\\' => format!("\\{each}"),
        _ if each.is_control() => format!("\\{:x} ", u32::from(each)),
        _ => each.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Whether a selector can hold it as it is, as a tag, an id or a class.
pub fn is_css_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|each| each.is_ascii_alphanumeric() || "-_".contains(each))
}

/// An options argument, with the comma before it, or nothing.
pub fn more_options(fields: &[String]) -> String {
    if fields.is_empty() { String::new() } else { format!(", {}", options(fields)) }
}

pub fn options(fields: &[String]) -> String {
    if fields.is_empty() { String::new() } else { format!("{{ {} }}", fields.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_ends_its_literal_or_its_comment() {
        let text = "'`${a}/\\\n\u{2028}\0茶";
        assert_eq!(string(text), r"'\'`${a}/\\\n\u2028\u0000茶'");
        assert_eq!(template_text(text), r"'\`\${a}/\\\n\u2028\u0000茶");
        assert_eq!(pattern_text(text), r"'`\$\{a\}\/\\\n\u2028\u0000茶");
        assert_eq!(comment(text), r"// '`${a}/\   茶");
        assert_eq!(css_text("\"]\\\n"), r#"\"]\\\a "#);
    }
}
