//! Looks up the frames of a stack trace in a source map.

use cuecast_protocol::footprint::{MappedFrames, Position, SourceLine, SourceLines};

use super::{decode, source_path};

/// `None` if the map is malformed.
pub(in crate::coverage) fn source_lines(frames: &MappedFrames) -> Option<SourceLines> {
    let map = decode(&frames.map)?;
    let source_line = |&(line, column): &Position| {
        let token = map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
        let source = token.get_source().filter(|_| map.ignore_list().all(|id| *id != token.get_src_id()))?;
        let path = source_path(&frames.base_url, source)?;
        Some(SourceLine { path, line: token.get_src_line().checked_add(1)? })
    };
    Some(frames.positions.iter().map(source_line).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_frame_is_named_from_the_script_s_url_unless_it_is_a_library_s() {
        let sources = ["Edit.tsx", "../../node_modules/form/index.js", "ignored.js"];
        let map =
            json!({"version": 3, "sources": sources, "ignoreList": [2], "mappings": "AAgBA;ACAA;ACAA;"});
        let frames = MappedFrames {
            base_url: "http://app/src/订单/Edit.tsx?t=1".into(),
            map: map.to_string(),
            positions: vec![(0, 9), (1, 0), (2, 0), (7, 0)],
        };
        let own = SourceLine { path: "src/订单/Edit.tsx".into(), line: 17 };
        assert_eq!(source_lines(&frames), Some(vec![Some(own), None, None, None]));
        assert_eq!(source_lines(&MappedFrames { map: "{".into(), ..frames }), None);
    }
}
