//! Formats a diagnostic for display.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Place};
use crate::base::names::printable;

const BYTES_AROUND_SPOT: usize = 50;
const MAX_TEXT_LENGTH: usize = 600;
const MAX_CHAIN_LENGTH: usize = 8;

impl Diagnostic {
    /// Formats the diagnostic with its source line and the location underlined, with terminal
    /// colors if `color` is `true`.
    pub fn render(&self, color: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(printable(self.message(), MAX_TEXT_LENGTH)).id(self.code());
        let mut group = Group::with_title(title);
        let file = self.file().map(|file| printable(file, MAX_TEXT_LENGTH));
        // The renderer counts the column in the clipped line, so the real column is substituted
        // afterwards.
        let mut origins = None;
        if let (Some(file), Some(place)) = (&file, self.place()) {
            let (line, text, spot) = excerpt(place);
            let origin = |column| format!("{file}:{line}:{column}\n");
            let clipped_column = text[..spot.start].chars().count() + 1;
            origins = Some((origin(clipped_column), origin(place.line_and_column().1)));
            let snippet = Snippet::source(text).path(file).line_start(line);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(spot)));
        } else if let Some(file) = &file {
            group = group.element(Origin::path(file));
        }
        for note in self.notes() {
            group = group.element(Level::NOTE.message(printable(&note, MAX_TEXT_LENGTH)));
        }
        if let Some(help) = self.help() {
            group = group.element(Level::HELP.message(printable(help, MAX_TEXT_LENGTH)));
        }
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        let rendered = renderer.term_width(400).render(&[group]);
        match origins {
            Some((clipped, whole)) => rendered.replacen(&clipped, &whole, 1),
            None => rendered,
        }
    }

    fn notes(&self) -> Vec<String> {
        let chain = self.included_from();
        let mut notes: Vec<_> = self.node().iter().map(|path| format!("in {path}")).collect();
        notes.extend(
            chain.iter().take(MAX_CHAIN_LENGTH).map(|place| format!("included from {place}")),
        );
        if chain.len() > MAX_CHAIN_LENGTH {
            notes.push(format!("and through {} more files", chain.len() - MAX_CHAIN_LENGTH));
        }
        notes
    }
}

/// Returns the line number, the line clipped around the span, and the span within the clipped text.
fn excerpt(place: &Place) -> (usize, String, Range<usize>) {
    let text = place.source().text();
    let (number, line) = place.source().line_at(place.span().start());
    let start = place.span().start().min(line.end);
    let end = text.floor_char_boundary(
        place.span().range().end.min(start + 2 * BYTES_AROUND_SPOT).min(line.end),
    );
    let from = text.floor_char_boundary(start.saturating_sub(BYTES_AROUND_SPOT).max(line.start));
    let to = text.ceil_char_boundary((end + BYTES_AROUND_SPOT).min(line.end));

    let show = |range: Range<usize>| printable(&text[range].replace('\t', "    "), usize::MAX);
    let mut shown = format!("{}{}", if from > line.start { "…" } else { "" }, show(from..start));
    let spot_start = shown.len();
    shown += &show(start..end);
    let spot = spot_start..shown.len();
    shown += &show(end..to);
    shown += if to < line.end { "…" } else { "" };
    (number, shown, spot)
}
