//! Finds and masks the secrets in a described page.

mod split;

use std::borrow::Cow;

use cuecast_protocol::MASK;
pub use cuecast_protocol::redact::Redactor;
use cuecast_protocol::redact::is_long;
use cuecast_protocol::vocabulary::could_be_a_word;
pub use split::{Piece, find_in_page};

use crate::aria::is_credential;
use crate::dom::{Dom, Node};

/// Each costs a pass over the page, which may be a whole table of password fields.
const MAX_PAGE_PASSWORDS: usize = 16;

/// The page after [`mask`], copied only if there may be something to mask.
pub fn masked<'a>(dom: &'a Dom, redactor: &Redactor) -> Cow<'a, Dom> {
    let mut masked = Cow::Borrowed(dom);
    if !redactor.is_empty() || dom.elements().any(is_credential) {
        mask(masked.to_mut(), redactor);
    }
    masked
}

/// Masks secrets and passwords in all text, attributes and values, so that nothing cut short or normalised later
/// can show part of one.
pub fn mask(dom: &mut Dom, redactor: &Redactor) {
    let passwords: Vec<_> = dom.elements().filter(|node| is_credential(*node)).map(Node::index).collect();
    let redactor = with_passwords_in(redactor, dom);
    // From the end, so that the ranges still to come stay where they are.
    for piece in find_in_page(&redactor, dom).into_iter().rev() {
        dom.text_mut(piece.node).replace_range(piece.range, if piece.starts_secret { MASK } else { "" });
    }
    passwords.into_iter().for_each(|index| dom.mask_password(index));
    if !redactor.is_empty() {
        dom.edit_values(|value| redactor.redact_in_place(value));
    }
}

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
