//! Reads a served script beside its source map: which lines belong to which functions, and where their breakpoints go.

mod after_return;
mod frames;
mod offsets;
mod syntax;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use cuecast_protocol::footprint::{Breakpoint, MappedScript, Mark};
use percent_encoding::percent_decode_str;
use sourcemap::{DecodedMap, SourceMap};
use url::Url;

pub(super) use self::frames::source_lines;
use self::offsets::Offsets;
use self::syntax::Syntax;
use crate::changes::change::MAX_LINE;
use crate::changes::paths;
use crate::changes::source::{Function, Line, MODULE, Source};
use crate::changes::watch::WatchedFile;

/// No file has a longer path, and an index of PostgreSQL holds not much more.
const MAX_PATH_BYTES: usize = 2048;
/// Setting more would hold the page for too long.
const MAX_BREAKPOINTS: usize = 30_000;
/// Of a file whose text the map leaves out.
const MAX_UNSEEN_LINES: u32 = MAX_LINE / 100;

/// A piece of the script, and where in its source file it came from.
struct Token {
    line: u32,
    column: u32,
    at: usize,
    /// Punctuation is often mapped to the line of its neighbour, and says nothing of what that line does.
    is_word: bool,
}

struct Analyser<'a> {
    script: &'a str,
    map: &'a SourceMap,
    offsets: Offsets<'a>,
    syntax: Syntax,
    /// By where each is set, with the last place where it may land.
    breakpoints: BTreeMap<usize, (usize, BTreeSet<(usize, Mark)>)>,
}

/// The error is a reason to give for the script.
pub(super) fn analyse(
    mapped: &MappedScript,
    watched: &[WatchedFile],
) -> Result<(Vec<Source>, Vec<Breakpoint>), &'static str> {
    let map = decode(&mapped.map).ok_or("its source map is malformed")?;
    let ignored: BTreeSet<_> = map.ignore_list().copied().collect();
    let own = (0..map.get_source_count()).filter(|id| !ignored.contains(id));
    let own =
        own.filter_map(|id| Some((id, (source_path(&mapped.base_url, map.get_source(id)?)?, Vec::new()))));
    let mut files: BTreeMap<u32, (String, Vec<Token>)> = own.collect();
    if files.is_empty() {
        return Ok(Default::default());
    }
    let (script, offsets) = (&*mapped.script, Offsets::new(&mapped.script));
    for token in map.tokens().filter(|token| token.get_src_line() < MAX_UNSEEN_LINES) {
        if let Some((_, tokens)) = files.get_mut(&token.get_src_id())
            && let Some(at) = offsets.offset(token.get_dst())
        {
            // A map of whole lines, such as webpack's cheap ones, points at each line's indentation.
            let indentation = script[at..].bytes().take_while(|it| matches!(it, b' ' | b'\t')).count();
            let at = at + if token.get_dst_col() == 0 { indentation } else { 0 };
            let is_word = script[at..].starts_with(|it: char| it.is_alphanumeric() || "_$'\"`".contains(it));
            tokens.push(Token { line: token.get_src_line() + 1, column: token.get_src_col(), at, is_word });
        }
    }
    let syntax = Syntax::parse(script).ok_or("it could not be parsed")?;
    let mut analyser = Analyser { script, map: &map, offsets, syntax, breakpoints: BTreeMap::new() };
    let mut sources = Vec::new();
    for (id, (path, mut tokens)) in files {
        tokens.sort_by_key(|token| (token.line, token.column, token.at));
        let mut source = Source::of_text(path, map.get_source_contents(id), script);
        analyser.place_functions(&mut source, sources.len(), &tokens);
        for file in watched.iter().filter(|file| file.is_traceable_in(&source)) {
            analyser.cover_lines(file, sources.len(), &tokens);
        }
        sources.push(source);
    }
    if analyser.breakpoints.len() > MAX_BREAKPOINTS {
        return Err("it has more than 30,000 functions of the app's own");
    }
    let position = |at| analyser.offsets.position(at);
    let breakpoints = analyser.breakpoints.iter().map(|(&at, (until, marks))| Breakpoint {
        at: position(at),
        until: position(*until),
        marks: marks.iter().copied().collect(),
    });
    Ok((sources, breakpoints.collect()))
}

fn decode(map: &str) -> Option<SourceMap> {
    let is_inline = map.starts_with("data:");
    let decoded =
        if is_inline { sourcemap::decode_data_url(map) } else { sourcemap::decode_slice(map.as_bytes()) };
    match decoded.ok()? {
        DecodedMap::Regular(map) => Some(map),
        DecodedMap::Index(index) => index.flatten().ok(),
        DecodedMap::Hermes(_) => None,
    }
}

/// `None` for a dependency, and for what a bundler made up.
fn source_path(base_url: &str, source: &str) -> Option<String> {
    // A Windows path is no URL, and Turbopack's `[project]` is no host.
    let source = &source.replace('\\', "/").replace("://[project]", ":///[project]");
    let url = Url::parse(source).or_else(|_| Url::parse(base_url)?.join(source)).ok()?;
    let path = paths::tidy(&percent_decode_str(url.path()).decode_utf8_lossy());
    let is_made_up = source.contains('\0')
        || path.len() > MAX_PATH_BYTES
        || url.cannot_be_a_base()
        || !paths::file_name(&path).contains('.');
    let is_dependency = path.split('/').any(|segment| segment == "node_modules");
    (!is_made_up && !is_dependency).then(|| path.trim_start_matches("@fs/").to_owned())
}

impl Analyser<'_> {
    fn add_breakpoint(&mut self, place: Range<usize>, source: usize, mark: Mark) {
        self.breakpoints.entry(place.start).or_insert((place.end, BTreeSet::new())).1.insert((source, mark));
    }

    /// A line with no code of its own belongs to the innermost function that holds the code on both sides of it.
    fn place_functions(&mut self, source: &mut Source, index: usize, tokens: &[Token]) {
        let mut numbers = HashMap::new();
        let owners: Vec<_> =
            tokens.iter().map(|token| self.number(source, index, &mut numbers, token.at)).collect();
        if source.blobs.is_empty() {
            source.lines.resize(tokens.last().map_or(0, |token| token.line as usize), Line::default());
        }
        let mut next = 0;
        for line in 1..=source.lines.len() as u32 {
            let first = next;
            next += tokens[first..].partition_point(|token| token.line <= line);
            let around = |at: usize| match (at.checked_sub(1).map(|it| owners[it]), owners.get(at)) {
                (Some(before), Some(&after)) => {
                    let outer: BTreeSet<_> = source.lineage(before).collect();
                    source.lineage(after).find(|it| outer.contains(it)).unwrap_or(MODULE)
                }
                _ => MODULE,
            };
            let mut own: BTreeSet<_> =
                (first..next).filter(|&it| tokens[it].is_word).map(|it| owners[it]).collect();
            if own.is_empty() {
                own.insert(around(first));
            }
            let after = around(next);
            let Line(_, owners, owner_after) = &mut source.lines[line as usize - 1];
            (*owners, *owner_after) = (own.into_iter().collect(), after);
        }
        // With no function to show that the template was used, it counts as the module's.
        let is_rendered = |(first, last): &(u32, u32)| {
            tokens
                .iter()
                .zip(&owners)
                .any(|(token, &it)| it != MODULE && (*first..=*last).contains(&token.line))
        };
        source.template = source.template.filter(is_rendered);
    }

    /// The file's number for the function at an offset. A new one gets a breakpoint, as do those that it lies in.
    fn number(
        &mut self,
        source: &mut Source,
        index: usize,
        numbers: &mut HashMap<usize, u32>,
        at: usize,
    ) -> u32 {
        let lineage = std::iter::successors(self.syntax.owner(at), |&it| self.syntax.functions[it].parent);
        let mut parent = MODULE;
        let is_new = |it: &usize| numbers.get(it).inspect(|&&known| parent = known).is_none();
        let new: Vec<_> = lineage.take_while(is_new).collect();
        for &function in new.iter().rev() {
            source.functions.push(Function { name: self.name(function).unwrap_or_default(), parent });
            parent = source.functions.len() as u32 - 1;
            numbers.insert(function, parent);
            self.add_breakpoint(self.syntax.function_breakpoint(function), index, Mark::Function(parent));
        }
        parent
    }

    /// The one that a minifier took away, if the map has it.
    fn name(&self, function: usize) -> Option<String> {
        let place = self.syntax.functions[function].name.clone()?;
        let (line, column) = self.offsets.position(place.start);
        let token = self.map.lookup_token(line, column).filter(|token| token.get_dst() == (line, column));
        let name =
            token.and_then(|token| token.get_name()).or(self.script.get(place).filter(|it| it.len() > 2))?;
        Some(name.chars().take(80).collect())
    }

    fn watch_place(&mut self, place: Range<usize>, index: usize, token: &Token, mark: fn(u32) -> Mark) {
        let stand_ins = self.syntax.stand_ins(place);
        if let Some(owner) = self.syntax.owner(token.at).filter(|_| stand_ins.has_gap) {
            self.add_breakpoint(self.syntax.function_breakpoint(owner), index, Mark::AroundLine(token.line));
        }
        stand_ins.places.into_iter().for_each(|place| self.add_breakpoint(place, index, mark(token.line)));
    }

    fn cover_lines(&mut self, file: &WatchedFile, index: usize, tokens: &[Token]) {
        for token in tokens.iter().filter(|token| token.is_word && file.watches(token.line)) {
            if let Some(place) = self.syntax.code_breakpoint(token.at) {
                self.watch_place(place, index, token, Mark::Line);
            } else if let Some((around, after)) = self.syntax.operand_breakpoints(token.at) {
                self.watch_place(around, index, token, Mark::AroundLine);
                after.into_iter().for_each(|place| self.watch_place(place, index, token, Mark::Line));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_named_from_the_app_s_root() {
        let path = |source| source_path("http://app/assets/a.js.map", source);
        for source in
            ["../../src/订单 表.vue", "webpack://shop/./src/订单 表.vue?5a1c", "/@fs/src/订单 表.vue"]
        {
            assert_eq!(path(source).as_deref(), Some("src/订单 表.vue"));
        }
        for source in [r"C:\web\src\a.js", "file:///C:/web/src/a.js", "turbopack://[project]/src/a.js"] {
            assert!(paths::is_same_file("src/a.js", &path(source).unwrap()), "{source}");
        }
        for source in ["../node_modules/vue/a.js", "\0vite/helper.js", "webpack://shop/webpack/bootstrap"] {
            assert_eq!(path(source), None);
        }
    }
}
