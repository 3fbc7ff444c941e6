//! Putting a draft's steps in sections. A section is a stretch of steps, so they replay in the order in which they were done.

use cuecast_protocol::{Section, Step, Text, text};

use super::Draft;
use super::api::EntryId;

impl Draft {
    /// The steps on either side follow as far as they must: set-up ends with this step, or clean-up begins with it.
    pub(super) fn set_section(&mut self, id: EntryId, section: Section) {
        let Some(index) = self.index_of(id) else { return };
        let (earlier, later) = self.entries.split_at_mut(index);
        earlier.iter_mut().for_each(|entry| entry.step.section = entry.step.section.min(section));
        later.iter_mut().for_each(|entry| entry.step.section = entry.step.section.max(section));
        later[0].step.section = section;
    }

    /// For a step that is about to be inserted at `index`.
    pub(super) fn section_at(&self, index: usize) -> Section {
        let earliest = self.entries[..index].last().map_or(Section::Setup, |entry| entry.step.section);
        let latest = self.entries.get(index).map_or(Section::Cleanup, |entry| entry.step.section);
        Section::Main.max(earliest).min(latest)
    }

    pub(super) fn set_soft(&mut self, id: EntryId, soft: bool) {
        if let Some(entry) = self.entry(id).filter(|entry| entry.step.action.kind().is_assertion()) {
            entry.step.soft = soft;
        }
    }
}

pub(super) fn section_tag(step: &Step) -> Option<Text> {
    match step.section {
        Section::Setup => Some(text!("panel-tag-setup")),
        Section::Main => None,
        Section::Cleanup => Some(text!("panel-tag-cleanup")),
    }
}

#[cfg(test)]
mod tests {
    use super::super::draft::tests::{draft_of, fill};
    use super::*;

    fn sections(draft: &Draft) -> Vec<&'static str> {
        draft.finish().1.iter().map(|step| step.section.name()).collect()
    }

    #[test]
    fn a_section_reaches_to_its_end_of_the_draft_and_clean_up_takes_what_is_recorded_next() {
        let mut draft = draft_of(["a", "b", "c", "d", "e"].map(fill));
        draft.set_section(2, Section::Setup);
        draft.set_section(4, Section::Cleanup);
        draft.add_navigation("http://a.test/bin");
        assert_eq!(sections(&draft), ["setup", "setup", "main", "cleanup", "cleanup", "cleanup"]);

        draft.set_section(5, Section::Main);
        draft.set_section(1, Section::Main);
        assert_eq!(sections(&draft), ["main", "main", "main", "main", "main", "cleanup"]);
    }
}
