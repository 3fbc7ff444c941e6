//! Joins the frames' outlines, and cuts pages of a bounded size from the result.

use cuecast_protocol::{Text, text};

use super::folding::without_refs;
use super::{REF_MARK, Rank, reference};
use crate::dom::Handle;
use crate::question::{Outline, OutlineLine};
use crate::text;

/// A page's size once escaped as JSON, which leaves room for the rest of an 8 KB reply.
const MAX_PAGE_BYTES: usize = 7000;
/// With these two, any line fits on a page together with its context.
const MAX_LINE_BYTES: usize = 3500;
const MAX_CONTEXT_BYTES: usize = 2500;
const MAX_BRIEF_LINE_CHARS: usize = 160;
const MAX_INDENT: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct FrameOutline {
    pub number: u32,
    /// The number of the frame that holds this one, and the handle of the iframe there.
    pub parent: Option<(u32, Handle)>,
    pub outline: Outline,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub outline: String,
    pub next_cursor: Option<String>,
}

pub(super) struct Line {
    /// Indented, with its refs, and ending in a line break.
    pub text: String,
    bytes: usize,
    depth: usize,
    pub parent: Option<usize>,
    rank: u8,
}

/// One page of a snapshot. The first of `frames` is the top one, and `cursor` is the `next_cursor` of the page before.
pub fn page(frames: &[FrameOutline], cursor: Option<&str>) -> Result<Page, Text> {
    let lines = join(frames);
    let start = cursor.map_or(Ok(0), |cursor| parse_cursor(cursor, lines.len()))?;
    let (outline, unfit) = print(&lines, &by_rank(&lines)[start..], MAX_PAGE_BYTES);
    Ok(Page { outline, next_cursor: unfit.map(|position| format!("l{}", start + position)) })
}

/// The lines that matter most, without refs, for a reader who cannot act on the page.
pub fn brief(mut frames: Vec<FrameOutline>, max_bytes: usize) -> String {
    for line in frames.iter_mut().flat_map(|frame| &mut frame.outline.lines) {
        line.text = text::shorten(&without_refs(&line.text), MAX_BRIEF_LINE_CHARS);
    }
    let lines = join(&frames);
    print(&lines, &by_rank(&lines), max_bytes).0
}

/// The lines' indexes, the most useful first.
pub(super) fn by_rank(lines: &[Line]) -> Vec<usize> {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_unstable_by_key(|&index| (lines[index].rank, index));
    order
}

/// The first of the `wanted` lines that fit, in document order and with their ancestors. With them comes the position
/// of the first that does not.
pub(super) fn print(lines: &[Line], wanted: &[usize], max_bytes: usize) -> (String, Option<usize>) {
    let mut is_chosen = vec![false; lines.len()];
    let (mut bytes, mut unfit) = (0, None);
    for (position, &index) in wanted.iter().enumerate() {
        let added: Vec<_> = with_context(lines, index).filter(|&each| !is_chosen[each]).collect();
        bytes += added.iter().map(|&each| lines[each].bytes).sum::<usize>();
        if bytes > max_bytes {
            unfit = Some(position);
            break;
        }
        added.into_iter().for_each(|each| is_chosen[each] = true);
    }
    let chosen = lines.iter().zip(is_chosen).filter(|(_, is_chosen)| *is_chosen);
    let outline: String = chosen.map(|(line, _)| line.text.as_str()).collect();
    (outline.trim_end().to_owned(), unfit)
}

fn parse_cursor(cursor: &str, line_count: usize) -> Result<usize, Text> {
    match cursor.strip_prefix('l').and_then(|position| position.parse().ok()) {
        Some(position) if position < line_count => Ok(position),
        Some(_) => Err(text!("cursor-stale")),
        None => Err(text!("cursor-invalid")),
    }
}

/// A line, then as many of its ancestors as there is room for.
fn with_context(lines: &[Line], index: usize) -> impl Iterator<Item = usize> {
    let mut bytes = 0;
    let ancestors = std::iter::successors(lines[index].parent, |&each| lines[each].parent);
    std::iter::once(index).chain(ancestors.take_while(move |&each| {
        bytes += lines[each].bytes;
        bytes <= MAX_CONTEXT_BYTES
    }))
}

/// The rest of a frame's lines, and the depth and rank of its iframe's.
struct Pending<'a> {
    number: u32,
    lines: std::slice::Iter<'a, OutlineLine>,
    depth: usize,
    host_rank: Option<u8>,
}

/// All lines in document order, with each frame's beneath its iframe.
pub(super) fn join(frames: &[FrameOutline]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let Some((top, inner)) = frames.split_first() else { return lines };
    let mut unplaced: Vec<_> = inner.iter().collect();
    let mut stack =
        vec![Pending { number: top.number, lines: top.outline.lines.iter(), depth: 0, host_rank: None }];
    while let Some(frame) = stack.last_mut() {
        let Some(line) = frame.lines.next() else {
            stack.pop();
            continue;
        };
        let depth = frame.depth + usize::from(line.depth);
        let rank = frame.host_rank.map_or(line.rank, |host| rank_in_frame(line.rank, host));
        let mut earlier = std::iter::successors(lines.len().checked_sub(1), |&each| lines[each].parent);
        let parent = earlier.find(|&each| lines[each].depth < depth);
        let (text, bytes) = render(line, frame.number, depth);
        lines.push(Line { text, bytes, depth, parent, rank });

        let host = line.iframe.map(|handle| (frame.number, handle));
        if let Some(position) = host.and_then(|_| unplaced.iter().position(|each| each.parent == host)) {
            let FrameOutline { number, outline, .. } = unplaced.swap_remove(position);
            stack.push(Pending {
                number: *number,
                lines: outline.lines.iter(),
                depth: depth + 1,
                host_rank: Some(rank),
            });
        }
    }
    lines
}

/// A frame ranks its lines by its own viewport, and knows nothing of where its iframe is.
fn rank_in_frame(own: u8, host: u8) -> u8 {
    match host {
        _ if host == Rank::PopupInView as u8 && own <= Rank::InView as u8 => host,
        _ if host == Rank::ControlInView as u8 => own,
        _ => own.max(host),
    }
}

/// The line as it is shown, and its size once escaped as JSON.
fn render(line: &OutlineLine, frame: u32, depth: usize) -> (String, usize) {
    let mut text = " ".repeat(depth.min(MAX_INDENT));
    for (position, part) in line.text.split(REF_MARK).enumerate() {
        match part.parse() {
            Ok(handle) if position % 2 == 1 => text.push_str(&reference(frame, Handle(handle))),
            _ => text.push_str(part),
        }
    }
    let escaped_bytes = |text: &str| serde_json::to_string(text).expect("a string serialises").len();
    if escaped_bytes(&text) > MAX_LINE_BYTES {
        // No character takes more than six bytes when escaped.
        text = text::shorten(&text, MAX_LINE_BYTES / 6 - 1);
    }
    // The two bytes of the quotes stand for those of the escaped line break.
    let bytes = escaped_bytes(&text);
    (text + "\n", bytes)
}
