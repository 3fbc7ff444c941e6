//! Walking JSON as text, which takes no memory. Parsed into a tree, `{"a":0}` takes 100 times its size.

use serde_json::Deserializer;
use serde_json::value::RawValue;

/// The items of an array, or the keys and values of an object in turn.
pub(crate) fn children(container: &RawValue) -> impl Iterator<Item = &RawValue> + Clone {
    let mut rest = container.get().strip_prefix(['[', '{']).unwrap_or_default();
    // A raw value is valid JSON, so the only thing that is no child is the closing bracket.
    std::iter::from_fn(move || {
        let mut stream = Deserializer::from_str(rest).into_iter::<&RawValue>();
        let child = stream.next()?.ok()?;
        rest = rest[stream.byte_offset()..].trim_start().strip_prefix([',', ':']).unwrap_or_default();
        Some(child)
    })
}

/// The offset of the first bracket that opens a level beyond `max_depth`.
pub(crate) fn too_deep_at(json: &[u8], max_depth: usize) -> Option<usize> {
    let mut depth = 0_usize;
    outside_strings(json).find_map(|(at, byte)| {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (depth > max_depth).then_some(at)
    })
}

/// Each byte that is not part of a string, with its offset.
pub(crate) fn outside_strings(json: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut in_string = false;
        while at < json.len() {
            let byte = json[at];
            at += 1;
            match byte {
                b'"' => in_string = !in_string,
                b'\\' if in_string => at += 1,
                _ if !in_string => return Some((at - 1, byte)),
                _ => {}
            }
        }
        None
    })
}
