//! The changes that masking makes to a described page. Handles and the tree's shape stay as they are.

use cuecast_protocol::MASK;

use super::{Dom, Flag, Handle, Record};

impl Dom {
    /// The text of the text node at `index`.
    pub(crate) fn text_mut(&mut self, index: usize) -> &mut String {
        &mut self.nodes[index].text
    }

    /// Rewrites the URL, the title, and every attribute and value.
    pub(crate) fn edit_values(&mut self, edit: impl Fn(&mut String)) {
        let values = self.nodes.iter_mut().flat_map(Record::values_mut);
        values.chain([&mut self.url, &mut self.title]).for_each(edit);
        self.index_ids();
    }

    pub(crate) fn mask_password(&mut self, index: usize) {
        let field = &mut self.nodes[index];
        // Its name may be masked next, and it must still be known as a password.
        field.flags |= Flag::HeldSecret as u32;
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
