//! One version of one source file, as one build ran it. It holds the file's shape and none of its text.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::change::{Excerpt, Span};
use super::{imports, paths};

/// The number of the code outside every function.
pub(crate) const MODULE: u32 = 0;
pub(crate) const BOM: char = '\u{feff}';
/// An excerpt with fewer different lines than this could be from anywhere.
const TELLING_LINES: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub path: String,
    /// The ids that git may have for its text. None if the map has no text.
    pub blobs: BTreeSet<String>,
    /// A development server has rewritten its imports, so the ids are not the file's.
    pub is_rewritten: bool,
    pub imports: BTreeSet<String>,
    /// By number, starting with [`MODULE`].
    pub functions: Vec<Function>,
    pub lines: Vec<Line>,
    /// The first and last line of a single-file component's template, which matters only where it is shown.
    pub template: Option<(u32, u32)>,
    /// The first and last line of each import that lists its names on lines of their own.
    #[serde(default)]
    pub import_lists: Vec<(u32, u32)>,
    /// A short hash of each word. Empty if they are not known.
    #[serde(default)]
    pub words: BTreeSet<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Function {
    pub name: String,
    pub parent: u32,
}

/// Its hash, the functions that have code on it, and the one that a line put in after it would belong to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line(pub u32, pub Vec<u32>, pub u32);

/// All imports hash alike, since a development server rewrites them.
pub(crate) fn line_hash(line: &str) -> u32 {
    let is_import = ["import ", "import(", "import.", "from '", "from \""].iter().any(|it| line.contains(it));
    short_hash(if is_import { "import" } else { line.trim_start_matches(BOM).trim() })
}

pub(crate) fn short_hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A template may spell `MyButton` as `my-button`.
fn word_hash(word: &str) -> u16 {
    (short_hash(&word.replace('-', "").to_lowercase()) >> 8) as u16
}

fn word_hashes(text: &str) -> BTreeSet<u16> {
    let words: BTreeSet<_> =
        text.split(|it: char| !it.is_ascii_alphanumeric() && !"_$-".contains(it)).collect();
    words
        .into_iter()
        .flat_map(|word| word.split('-').chain([word]))
        .filter(|it| !it.is_empty())
        .map(word_hash)
        .collect()
}

fn abbreviated(digest: &[u8]) -> String {
    hex::encode(&digest[..10])
}

impl Source {
    /// With no functions yet.
    pub(crate) fn of_text(path: String, text: Option<&str>, script: &str) -> Self {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\b(?:from|import|require\()\s*["']([^"']+)["']"#).expect("it is valid")
        });
        let whole = text.unwrap_or_default();
        let importing = whole.lines().filter(|line| {
            ["from", "import", "require"].iter().any(|it| line.contains(it))
                && !line.starts_with("import type ")
        });
        let specifiers = importing.flat_map(|line| IMPORT.captures_iter(line));
        // A checkout may have other line ends than the repository, which may use either kind of id.
        let blobs =
            text.into_iter().flat_map(|text| BTreeSet::from([text.to_owned(), text.replace("\r\n", "\n")]));
        // A bundler may drop the file's byte order mark.
        let blobs = blobs.flat_map(|text| [format!("{BOM}{text}"), text]);
        let blobs = blobs.map(|text| format!("blob {}\0{text}", text.len()));
        let numbers =
            |start: &'static str| (1..).zip(whole.lines()).filter(move |(_, line)| line.starts_with(start));
        let template = numbers("<template").next().zip(numbers("</template>").last());
        Self {
            blobs: blobs
                .flat_map(|blob| [abbreviated(&Sha1::digest(&blob)), abbreviated(&Sha256::digest(&blob))])
                .collect(),
            is_rewritten: script.starts_with(whole)
                && whole.lines().any(|it| line_hash(it) == line_hash("import ")),
            imports: specifiers.filter_map(|found| paths::imported(&path, &found[1])).collect(),
            functions: vec![Function::default()],
            lines: whole.lines().map(|line| Line(line_hash(line), Vec::new(), MODULE)).collect(),
            template: template.filter(|_| path.ends_with(".vue")).map(|(first, last)| (first.0, last.0)),
            import_lists: imports::lists(whole),
            words: word_hashes(whole),
            path,
        }
    }

    pub(crate) fn has_blob(&self, id: Option<&str>) -> bool {
        id.is_some_and(|id| self.blobs.iter().any(|own| own.starts_with(id) || id.starts_with(own)))
    }

    pub(crate) fn holds(&self, excerpt: &Excerpt, start: u32) -> bool {
        let own = self.lines.get(start as usize - 1..start as usize - 1 + excerpt.lines.len());
        // A development server puts its own code in front of the first line.
        let is_same = |(number, (line, hash)): (u32, (&Line, &u32))| {
            line.0 == *hash || (self.is_rewritten && number == 1)
        };
        own.is_some_and(|own| (start..).zip(own.iter().zip(&excerpt.lines)).all(is_same))
    }

    /// The line at which the excerpt starts here, if there is exactly one.
    pub(crate) fn find(&self, excerpt: &Excerpt) -> Option<u32> {
        let is_telling = excerpt.lines.iter().collect::<BTreeSet<_>>().len() >= TELLING_LINES;
        let mut starts =
            (1..=self.lines.len() as u32).filter(|&start| is_telling && self.holds(excerpt, start));
        starts.next().filter(|_| starts.next().is_none())
    }

    /// The functions that have code in a span, or that an empty one lies in.
    pub(crate) fn owners(&self, span: Span) -> BTreeSet<u32> {
        let line = |number: u32| self.lines.get((number as usize).checked_sub(1)?);
        if span.count == 0 {
            return BTreeSet::from([line(span.start - 1).map_or(MODULE, |line| line.2)]);
        }
        let lines = span.lines().take(self.lines.len() + 1);
        lines.flat_map(|number| line(number).map_or(&[MODULE][..], |line| &line.1)).copied().collect()
    }

    pub(crate) fn is_in_template(&self, span: Span) -> bool {
        self.template.is_some_and(|(first, last)| first < span.start && span.start + span.count <= last)
    }

    pub(crate) fn is_in_import_list(&self, span: Span) -> bool {
        self.import_lists.iter().any(|&(first, last)| first < span.start && span.start + span.count <= last)
    }

    pub(crate) fn may_mention(&self, name: &str) -> bool {
        self.words.is_empty() || self.words.contains(&word_hash(name))
    }

    /// The function, and then each that it lies in.
    pub(crate) fn lineage(&self, number: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(number), |&it| (it != MODULE).then(|| self.functions[it as usize].parent))
    }

    pub(crate) fn describe(&self, number: u32) -> String {
        let names = self.lineage(number).map(|it| self.functions[it as usize].name.as_str());
        match names.enumerate().find(|(_, name)| !name.is_empty()) {
            Some((_, "_sfc_render")) => "the template".to_owned(),
            Some((0, name)) => name.to_owned(),
            Some((_, name)) => format!("a function of {name}"),
            None => "a function".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_though_the_build_dropped_its_byte_order_mark() {
        let source = Source::of_text("a.js".into(), Some("a()\n"), "");
        // printf '\xef\xbb\xbfa()\n' | git hash-object --stdin
        assert!(source.has_blob(Some("0e034c053bc3f26a2d553e1361eed97d79619bf3")));
        assert!(source.holds(&Excerpt { start: 1, lines: vec![line_hash("\u{feff}a()")] }, 1));
    }
}
