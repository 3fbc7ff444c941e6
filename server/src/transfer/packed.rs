//! A case's steps while they wait to be saved. Parsed, a short step takes ten times the room of its JSON, so only one case
//! at a time is.

use std::io;

use cuecast_protocol::{Action, Effects, Step};

use super::json::Shape;
use crate::Result;

#[derive(Default)]
pub(super) struct PackedSteps {
    /// One JSON object after another.
    json: Vec<u8>,
    /// The case's opening as JSON, unless it has none.
    opening: Box<[u8]>,
    count: usize,
    /// The index of each call, and the key of its flow.
    calls: Vec<(usize, String)>,
    unpacked_bytes: usize,
    /// What serde buffers while it reads the largest step.
    buffer_bytes: usize,
}

impl PackedSteps {
    /// Gives the bytes that it added.
    pub fn push(&mut self, step: &Step) -> Result<usize> {
        let start = self.json.len();
        serde_json::to_writer(Sparing(&mut self.json), step)?;
        let shape = Shape::of(&self.json[start..]);
        let mut noted = 0;
        if let Action::Call { flow, .. } = &step.action {
            noted = 2 * size_of::<(usize, String)>() + flow.len();
            self.calls.push((self.count, flow.clone()));
        }
        self.count += 1;
        self.unpacked_bytes += size_of::<Step>() + shape.typed_bytes();
        self.buffer_bytes = self.buffer_bytes.max(shape.tree_bytes() - shape.text);
        Ok(self.json.len() - start + noted)
    }

    /// Gives the bytes that it added.
    pub fn set_opening(&mut self, opening: &Effects) -> Result<usize> {
        if !opening.is_empty() {
            self.opening = serde_json::to_vec(opening)?.into();
            self.unpacked_bytes += Shape::of(&self.opening).typed_bytes() + 2 * self.opening.len();
        }
        Ok(self.opening.len())
    }

    pub fn opening(&self) -> Result<Effects> {
        Ok(if self.opening.is_empty() { Effects::default() } else { serde_json::from_slice(&self.opening)? })
    }

    pub fn shrink(&mut self) {
        self.json.shrink_to_fit();
    }

    pub fn calls(&self) -> &[(usize, String)] {
        &self.calls
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Step>> {
        serde_json::Deserializer::from_slice(&self.json).into_iter().map(|step| Ok(step?))
    }

    pub fn unpack(&self) -> Result<Vec<Step>> {
        self.iter().collect()
    }

    /// What saving them takes beyond their own room: the parsed steps, and the database's two copies of their JSON.
    pub fn bytes_to_save(&self) -> usize {
        self.unpacked_bytes + self.buffer_bytes.max(2 * self.json.len())
    }
}

/// Grows a buffer by an eighth at a time. A `Vec` doubles, and a cap on memory counts the half that is unused.
struct Sparing<'a>(&'a mut Vec<u8>);

impl io::Write for Sparing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.capacity() - self.0.len() < bytes.len() {
            self.0.reserve_exact(bytes.len() + self.0.len() / 8 + 256);
        }
        self.0.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
