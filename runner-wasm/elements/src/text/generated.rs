//! Reads the computed `content` of `::before` and `::after`, in which Chrome has already resolved `attr()`.

use std::str::Chars;

use crate::dom::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Generated {
    pub shown: String,
    /// What follows a slash, for assistive technology.
    pub alternative: Option<String>,
}

pub fn generated(node: Node, side: Side) -> Option<Generated> {
    let extra = node.extra()?;
    let content = if side == Side::Before { &extra.before } else { &extra.after };
    content.as_deref().map(parse)
}

fn parse(content: &str) -> Generated {
    let mut generated = Generated::default();
    let mut characters = content.chars();
    let mut open_functions = 0;
    while let Some(character) = characters.next() {
        match character {
            '(' => open_functions += 1,
            ')' => open_functions -= 1,
            '/' if open_functions == 0 => generated.alternative = Some(String::new()),
            '"' => {
                let string = rest_of_string(&mut characters);
                if open_functions == 0 {
                    generated.alternative.as_mut().unwrap_or(&mut generated.shown).push_str(&string);
                }
            }
            _ => {}
        }
    }
    generated
}

/// CSSOM escapes a quote or a backslash with a backslash, and a control character as hex digits and a space.
fn rest_of_string(characters: &mut Chars) -> String {
    let mut string = String::new();
    while let Some(character) = characters.next() {
        match character {
            '"' => break,
            '\\' if characters.as_str().starts_with(['"', '\\']) => string.extend(characters.next()),
            '\\' => string.extend(characters.find(|&each| each == ' ')),
            _ => string.push(character),
        }
    }
    string
}
