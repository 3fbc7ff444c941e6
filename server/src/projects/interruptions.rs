//! The limits on a project's interruptions.

use cuecast_protocol::Interruption;

use crate::text::text;
use crate::{Error, Result};

const MAX_INTERRUPTIONS: usize = 20;
const MAX_TEXT_CHARS: usize = 200;

/// `field` names the list. Its texts are trimmed, and each is in it once.
pub(crate) fn checked_list(field: &str, interruptions: &[Interruption]) -> Result<Vec<Interruption>> {
    if interruptions.len() > MAX_INTERRUPTIONS {
        return Err(Error::invalid(field, text!("must-be-few-interruptions", most = MAX_INTERRUPTIONS)));
    }
    let mut list = Vec::new();
    for (index, interruption) in interruptions.iter().enumerate() {
        let interruption = checked(&format!("{field}[{index}]."), interruption)?;
        if !list.contains(&interruption) {
            list.push(interruption);
        }
    }
    Ok(list)
}

/// `prefix` goes before the name of the field that is refused.
pub(crate) fn checked(prefix: &str, Interruption { text, click }: &Interruption) -> Result<Interruption> {
    for (field, words) in [("text", text.trim()), ("click", click.text().trim())] {
        if !(1..=MAX_TEXT_CHARS).contains(&words.chars().count()) || words.contains(char::is_control) {
            let problem = text!("must-be-interruption-text", most = MAX_TEXT_CHARS);
            return Err(Error::invalid(format!("{prefix}{field}"), problem));
        }
    }
    Ok(Interruption { text: text.trim().to_owned(), click: click.clone() })
}
