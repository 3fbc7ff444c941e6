//! Masks the secrets in a described page.

use std::borrow::Cow;

use cuecast_protocol::MASK;

use super::{Dom, Flag, Handle, Node, Record};
use crate::control::is_credential;
use crate::redact::{Redactor, find_in_page, with_passwords_in};

impl Dom {
    /// The page after [`Dom::redact`], copied only if there may be something to mask.
    pub fn masked(&self, redactor: &Redactor) -> Cow<'_, Self> {
        let mut masked = Cow::Borrowed(self);
        if !redactor.is_empty() || self.elements().any(is_credential) {
            masked.to_mut().redact(redactor);
        }
        masked
    }

    /// Masks secrets and passwords in all text, attributes and values, so that nothing cut short or normalised later
    /// can show part of one. Handles and the tree's shape stay as they are.
    pub fn redact(&mut self, redactor: &Redactor) {
        let passwords: Vec<_> =
            self.elements().filter(|node| is_credential(*node)).map(Node::index).collect();
        let redactor = with_passwords_in(redactor, self);
        // From the end, so that the ranges still to come stay where they are.
        for piece in find_in_page(&redactor, self).into_iter().rev() {
            self.nodes[piece.node]
                .text
                .replace_range(piece.range, if piece.starts_secret { MASK } else { "" });
        }
        passwords.into_iter().for_each(|index| self.mask_password(index));
        if redactor.is_empty() {
            return;
        }
        redactor.redact_in_place(&mut self.url);
        redactor.redact_in_place(&mut self.title);
        self.nodes.iter_mut().flat_map(Record::values_mut).for_each(|value| redactor.redact_in_place(value));
        self.index_ids();
    }

    fn mask_password(&mut self, index: usize) {
        let field = &mut self.nodes[index];
        // Its name may be masked next, and it must still be known as a password.
        field.flags |= 1 << Flag::HeldSecret as u32;
        let mask = |text: &mut String| {
            if !text.is_empty() {
                *text = MASK.into();
            }
        };
        field.extra.iter_mut().filter_map(|extra| extra.value.as_mut()).for_each(mask);
        field
            .attributes
            .chunks_exact_mut(2)
            .filter(|pair| pair[0] == "value")
            .for_each(|pair| mask(&mut pair[1]));
        let content =
            self.nodes[index..self.ends[index]].iter_mut().filter(|record| record.handle == Handle(0));
        content.for_each(|record| mask(&mut record.text));
    }
}

impl Record {
    /// Every text of an element that the page chose freely. `type` and `role` hold keywords, which must keep their
    /// meaning even where the password is `password`.
    fn values_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let pairs = self.attributes.chunks_exact_mut(2).filter(|pair| pair[0] != "type" && pair[0] != "role");
        let extras =
            self.extra.iter_mut().flat_map(|extra| [&mut extra.value, &mut extra.before, &mut extra.after]);
        pairs.map(|pair| &mut pair[1]).chain(extras.flatten())
    }
}
