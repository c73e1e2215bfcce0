//! Reads a trace file in parts, so that it can be larger than one request.

use bt_core::Library;
use bt_core::trace::{Moment, Trace};

use super::{Frame, Playback, Sample, Variables};
use crate::folder::Folder;
use crate::refusal::{Answer, Refusal};

#[derive(Default)]
pub(crate) struct Replay {
    pub playback: Playback,
    /// Whether the last part ended in the middle of a line.
    pub is_cut_off: bool,
    /// The file's first line, which is prepended to each later part.
    header: String,
    lines: usize,
    last_variables: Option<Variables>,
}

impl Replay {
    /// Returns the frames of the next lines of the file `name`.
    pub fn read(
        &mut self,
        name: &str,
        text: &str,
        library: &Library,
        folder: &Folder,
    ) -> Answer<Vec<Frame>> {
        // The blank lines keep the line numbers in a message right.
        let whole = [&self.header, &*"\n".repeat(self.lines), text].concat();
        let trace = Trace::read(name, whole.as_bytes())
            .map_err(|error| Refusal::new(format!("Cannot open {name}: {}.", error.message())))?;
        if self.lines == 0 {
            self.header =
                text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().into();
        }
        self.lines += text.bytes().filter(|byte| *byte == b'\n').count();
        self.is_cut_off = trace.is_cut_off;
        self.playback.learn(&trace.trees, library, folder)?;
        if trace.start != Moment::default() {
            self.playback.moment = trace.start;
        }
        let frames = trace.ticks.iter().map(|tick| {
            let mut frame = self.playback.advance(tick, &Sample::default());
            if frame.variables == self.last_variables {
                frame.variables = None;
            } else {
                self.last_variables.clone_from(&frame.variables);
            }
            frame
        });
        Ok(frames.collect())
    }
}
