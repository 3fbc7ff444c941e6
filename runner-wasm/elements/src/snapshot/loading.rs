//! Whether an outline shows an app, or only that one is on its way.

use super::paging::FrameOutline;

/// What a splash screen says, in lower case.
const WAITING_WORDS: [&str; 6] = ["loading", "please wait", "加载中", "正在加载", "载入中", "请稍"];
const MAX_WAITING_CHARS: usize = 40;
/// A splash screen may have a logo and a title too.
const MOST_LINES_OF_A_SPLASH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// Nothing, or a splash screen.
    Blank,
    /// Some part says that it is loading.
    Busy,
    Drawn,
}

pub fn readiness(frames: &[FrameOutline]) -> Readiness {
    let lines = || frames.iter().flat_map(|frame| &frame.outline.lines);
    match (lines().count(), lines().any(|line| says_to_wait(&line.text))) {
        (0, _) | (..=MOST_LINES_OF_A_SPLASH, true) => Readiness::Blank,
        (_, true) => Readiness::Busy,
        (_, false) => Readiness::Drawn,
    }
}

/// A progress bar that has no value, or a short text such as "Loading…". "Loading dock" is none.
fn says_to_wait(line: &str) -> bool {
    if line.starts_with("progressbar") {
        return !line.contains(" value=");
    }
    let Some((text, _)) = line.strip_prefix('"').and_then(|rest| rest.rsplit_once('"')) else { return false };
    let text = text.to_lowercase();
    let trails_off = text.ends_with('…') || text.ends_with("...");
    let says = |word: &&str| text == *word || (text.contains(*word) && (trails_off || !word.is_ascii()));
    text.chars().count() <= MAX_WAITING_CHARS && WAITING_WORDS.iter().any(says)
}
