//! Finds secrets in a described page.

mod split;

pub use cuecast_protocol::redact::Redactor;
use cuecast_protocol::redact::is_long;
use cuecast_protocol::vocabulary::could_be_a_word;
pub use split::{Piece, find_in_page};

use crate::control::is_credential;
use crate::dom::{Dom, Node};

/// Each costs a pass over the page, which may be a whole table of password fields.
const MAX_PAGE_PASSWORDS: usize = 16;

/// Also knows what the page's password fields hold: a page echoes a password while it is being typed, before
/// anyone has been told of it. Short values and words are left out, as they may be anything else too.
pub(crate) fn with_passwords_in(redactor: &Redactor, dom: &Dom) -> Redactor {
    let mut redactor = redactor.clone();
    let values = dom.elements().filter(|node| is_credential(*node)).filter_map(Node::value);
    values
        .filter(|value| is_long(value) && !could_be_a_word(value))
        .take(MAX_PAGE_PASSWORDS)
        .for_each(|value| redactor.add(usize::MAX, value));
    redactor
}
