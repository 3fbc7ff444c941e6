//! Reads the output of `git diff`, whole or cut down to its headers.

use std::iter::Peekable;

use super::change::{Change, Excerpt, FileStatus, Hunk, MAX_LINE, Sides, Span, is_blob};
use super::source::{BOM, line_hash};

pub(crate) fn parse(diff: &str) -> Result<Vec<Change>, String> {
    // Windows tools put one in front of a file, and it would hide the first change.
    let diff = diff.trim_start_matches(BOM);
    let (mut changes, mut lines) = (Vec::<Change>::new(), diff.lines().peekable());
    while let Some(line) = lines.next() {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            changes.push(Change { path: header_paths(paths), ..Change::default() });
        } else if let Some(path) = line.strip_prefix("diff --cc ") {
            // A file with a merge conflict has hunks of another form, and counts as a whole.
            changes
                .push(Change { path: Sides { old: unquote(path), new: unquote(path) }, ..Change::default() });
            while lines.next_if(|line| !line.starts_with("diff ")).is_some() {}
        } else if let Some(change) = changes.last_mut() {
            match line.strip_prefix("@@ ") {
                Some(header) => {
                    let spans = hunk_spans(header).ok_or("has a malformed @@ line")?;
                    change.hunks.push(hunk(spans, &mut lines));
                }
                None => read_header(change, line),
            }
        }
    }
    if changes.is_empty() && !diff.trim().is_empty() {
        return Err("has no \"diff --git\" line. Give the output of git diff, without colours".into());
    }
    Ok(changes)
}

fn read_header(change: &mut Change, line: &str) {
    if let Some(path) = line.strip_prefix("rename from ") {
        (change.path.old, change.status) = (unquote(path), FileStatus::Renamed);
    } else if let Some(path) = line.strip_prefix("rename to ").or(line.strip_prefix("copy to ")) {
        change.path.new = unquote(path);
    } else if let Some(path) = line.strip_prefix("copy from ") {
        (change.path.old, change.status) = (unquote(path), FileStatus::Added);
    } else if line.starts_with("new file ") {
        change.status = FileStatus::Added;
    } else if line.starts_with("deleted file ") {
        change.status = FileStatus::Deleted;
    } else if change.status == FileStatus::Modified
        && (line.starts_with("Binary ") || line == "GIT binary patch")
    {
        change.status = FileStatus::Binary;
    } else if let Some((old, rest)) = line.strip_prefix("index ").and_then(|ids| ids.split_once("..")) {
        let blob = |id: &str| (is_blob(id) && id.contains(|digit| digit != '0')).then(|| id.to_owned());
        change.blob = Sides { old: blob(old), new: rest.split(' ').next().and_then(blob) };
    }
}

/// A path may hold spaces, but the two are the same unless `rename` lines follow.
fn header_paths(paths: &str) -> Sides<String> {
    let middle = paths.len() / 2;
    let (first, second) = (paths.get(..middle).unwrap_or_default(), paths.get(middle + 1..).unwrap_or(paths));
    let path = unquote(second);
    // `a/` and `b/`, or the letters of `diff.mnemonicPrefix`. With `--no-prefix` the halves are equal.
    let path = path.split_once('/').filter(|_| first != second).map_or(&*path, |(_, path)| path);
    Sides { old: path.to_owned(), new: path.to_owned() }
}

/// Git quotes an unusual path as C does, with its bytes in octal.
fn unquote(path: &str) -> String {
    let Some(quoted) = path.strip_prefix('"').and_then(|path| path.strip_suffix('"')) else {
        return path.to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
    loop {
        let (byte, tail) = match rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..] => {
                (((a - b'0') << 6) | ((b - b'0') << 3) | (c - b'0'), tail)
            }
            [b'\\', b't', tail @ ..] => (b'\t', tail),
            [b'\\', b'n', tail @ ..] => (b'\n', tail),
            [b'\\', byte, tail @ ..] | [byte, tail @ ..] => (*byte, tail),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = tail;
    }
}

fn hunk_spans(header: &str) -> Option<Sides<Span>> {
    let span = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
        // Git numbers an empty span by the line before it.
        (start.max(count) <= MAX_LINE).then(|| Span { start: (start + u32::from(count == 0)).max(1), count })
    };
    let mut parts = header.split(' ');
    Some(Sides { old: span(parts.next()?.strip_prefix('-')?)?, new: span(parts.next()?.strip_prefix('+')?)? })
}

fn hunk<'a>(spans: Sides<Span>, lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> Hunk {
    let excerpt = |span: Span| Excerpt { start: span.start, lines: Vec::new() };
    let (mut old, mut new) = (excerpt(spans.old), excerpt(spans.new));
    let next = |excerpt: &Excerpt| Span { start: excerpt.start + excerpt.lines.len() as u32, count: 0 };
    let (mut edits, mut is_editing) = (Vec::<Sides<Span>>::new(), false);
    let mut texts = Vec::<Sides<String>>::new();
    while old.lines.len() < spans.old.count as usize || new.lines.len() < spans.new.count as usize {
        let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with([' ', '+', '-', '\\']))
        else {
            // With its lines missing or cut short, all that the header spans counts as changed.
            return Hunk { edits: vec![spans], ..Hunk::default() };
        };
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        if sign == "\\" {
            continue;
        }
        if sign != " " && !is_editing {
            edits.push(Sides { old: next(&old), new: next(&new) });
            texts.push(Sides::default());
        }
        is_editing = sign != " ";
        if let Some(edit) = edits.last_mut().filter(|_| is_editing) {
            (if sign == "-" { &mut edit.old } else { &mut edit.new }).count += 1;
        }
        if let Some(edited) = texts.last_mut().filter(|_| is_editing) {
            (if sign == "-" { &mut edited.old } else { &mut edited.new }).extend([text, "\n"]);
        }
        old.lines.extend((sign != "+").then(|| line_hash(text)));
        new.lines.extend((sign != "-").then(|| line_hash(text)));
    }
    Hunk { excerpts: Sides { old, new }, edits, texts }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edits(diff: &str) -> Vec<[u32; 4]> {
        let changes = parse(&format!("diff --git a/a.js b/a.js\n{diff}")).unwrap();
        let edits = changes[0].hunks.iter().flat_map(|hunk| &hunk.edits);
        edits.map(|Sides { old, new }| [old.start, old.count, new.start, new.count]).collect()
    }

    #[test]
    fn context_is_no_part_of_an_edit() {
        let diff = "@@ -4,4 +4,5 @@ f\n a\n--- b\n+B\n\n+new\n c\n\\ No newline at end of file";
        assert_eq!(edits(diff), [[5, 1, 5, 1], [7, 0, 7, 1]]);
    }

    #[test]
    fn headers_alone_give_the_same_edits() {
        assert_eq!(edits("@@ -5 +5 @@\n@@ -6,0 +7 @@"), [[5, 1, 5, 1], [7, 0, 7, 1]]);
    }

    #[test]
    fn a_diff_saved_on_windows_loses_no_file() {
        let changes = parse("\u{feff}diff --git a/a.js b/a.js\r\ndiff --git a/b.js b/b.js\r\n").unwrap();
        assert_eq!(changes.iter().map(|it| &it.path.new).collect::<Vec<_>>(), ["a.js", "b.js"]);
    }

    #[test]
    fn every_kind_of_path_and_file_is_read() {
        let diff = r#"diff --git a/my app/a b/c.js b/my app/a b/c.js
index 1234567..89abcde 100644
diff --git "a/\350\256\242\345\215\225.vue" "b/\350\256\242\345\215\225.vue"
deleted file mode 100644
index 1234567..0000000
diff --git a/old.js b/新 名.js
rename from old.js
rename to 新 名.js
diff --git img/logo.png img/logo.png
Binary files img/logo.png and img/logo.png differ"#;
        let changes = parse(diff).unwrap();
        let read: Vec<_> = changes.iter().map(|it| (&*it.path.old, &*it.path.new, it.status)).collect();
        let expected = [
            ("my app/a b/c.js", "my app/a b/c.js", FileStatus::Modified),
            ("订单.vue", "订单.vue", FileStatus::Deleted),
            ("old.js", "新 名.js", FileStatus::Renamed),
            ("img/logo.png", "img/logo.png", FileStatus::Binary),
        ];
        assert_eq!(read, expected);
        assert_eq!(changes[1].blob, Sides { old: Some("1234567".into()), new: None });
    }
}
