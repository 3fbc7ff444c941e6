//! Between a script's bytes, and the lines and UTF-16 columns in which maps and the debugger count.

use cuecast_protocol::footprint::Position;

/// A minified script is one long line, so the way is marked this often.
const STRIDE: usize = 64;

pub(super) struct Offsets<'a> {
    text: &'a str,
    marks: Vec<(Position, usize)>,
}

impl<'a> Offsets<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut marks = Vec::<(Position, usize)>::new();
        for (position, at) in walk(text, ((0, 0), 0)) {
            if marks.last().is_none_or(|last| at - last.1 >= STRIDE) {
                marks.push((position, at));
            }
        }
        Self { text, marks }
    }

    fn walk_from(&self, marks_before: usize) -> impl Iterator<Item = (Position, usize)> {
        walk(self.text, self.marks[marks_before.saturating_sub(1)])
    }

    pub fn offset(&self, position: Position) -> Option<usize> {
        let mut places = self.walk_from(self.marks.partition_point(|mark| mark.0 <= position));
        places.find(|place| place.0 >= position).filter(|place| place.0 == position).map(|place| place.1)
    }

    /// Of the character that holds the byte.
    pub fn position(&self, at: usize) -> Position {
        let places = self.walk_from(self.marks.partition_point(|mark| mark.1 <= at));
        places.take_while(|place| place.1 <= at).last().map_or((0, 0), |place| place.0)
    }
}

/// Each character from `start` on, and then the end.
fn walk(text: &str, start: (Position, usize)) -> impl Iterator<Item = (Position, usize)> {
    let mut characters = text[start.1..].chars();
    std::iter::successors(Some(start), move |&((line, column), at)| {
        let character = characters.next()?;
        let position =
            if character == '\n' { (line + 1, 0) } else { (line, column + character.len_utf16() as u32) };
        Some((position, at + character.len_utf8()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_and_positions_agree_past_wide_characters() {
        let text = "a😀订\r\nb".repeat(30);
        let offsets = Offsets::new(&text);
        assert_eq!(offsets.position(text.find('订').unwrap()), (0, 3));
        assert!(text.char_indices().all(|(at, _)| offsets.offset(offsets.position(at)) == Some(at)));
        assert_eq!(offsets.offset((0, 99)), None);
    }
}
