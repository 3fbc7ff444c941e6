//! Matching reworded messages with the text that cases showed.

use cuecast_protocol::footprint::{TextFilter, letters};

use super::{Confidence, GapKind, Selection};
use crate::changes::change::Change;

impl Selection<'_> {
    /// `match_file` matches the change as it would any other, for the cases whose text is not known.
    pub(super) fn match_wording(
        &mut self,
        change: &Change,
        texts: &[String],
        match_file: impl FnOnce(&mut Self),
    ) {
        let gaps = self.gaps.len();
        self.is_rewording = true;
        match_file(self);
        self.is_rewording = false;
        let is_known = self.evidence.cases.iter().any(|case| case.shown().is_some());
        if is_known {
            self.gaps.truncate(gaps);
        }
        for text in texts {
            if !self.match_text(&change.path.new, text) && is_known {
                self.add_gap(GapKind::NotReached, change, None, format!("No case showed \"{text}\"."));
            }
        }
    }

    /// A page's text is read only between steps, and lacks labels and placeholders. So the steps' own texts count too.
    fn match_text(&mut self, path: &str, text: &str) -> bool {
        let (evidence, index, mut is_found) = (self.evidence, self.index, false);
        let own = letters(text);
        for (touched, cases) in index.texts() {
            let other = letters(touched);
            if other.contains(&own) || (other.chars().count() > 1 && own.contains(&other)) {
                is_found = true;
                for &case in cases {
                    self.choose(case, Confidence::High, || {
                        format!("Touched \"{touched}\", which {path} rewords.")
                    });
                }
            }
        }
        let bits = TextFilter::bits(text);
        for (at, case) in evidence.cases.iter().enumerate() {
            if case.shown().is_some_and(|shown| shown.has(&bits)) {
                is_found = true;
                self.choose(at, Confidence::Medium, || format!("Showed \"{text}\", which {path} rewords."));
            }
        }
        is_found
    }
}
