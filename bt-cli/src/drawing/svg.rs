//! An SVG picture, with the root on the left and each node's children from the top down.

use unicode_width::UnicodeWidthChar;

use super::{COLORS, Card, MAX_NAME_LENGTH, Role, shown};

const COLUMNS: usize = 40;
const FONT_SIZE: f64 = 13.0;
/// The common monospace fonts are 0.55 to 0.602 of their size wide.
const COLUMN_WIDTH: f64 = 8.0;
const LINE_HEIGHT: f64 = 18.0;
const PADDING: f64 = 8.0;
const MARGIN: f64 = 16.0;
const LEVEL_GAP: f64 = 36.0;
const SIBLING_GAP: f64 = 10.0;
/// The arrows that lead to one state share a lane, left of the machine's states.
const LANE_WIDTH: f64 = 10.0;
const MAX_LANES: usize = 16;
const ARROW_COLOR: &str = "#0f766e";

/// A card's box, and the height that it and its children need.
struct Block<'a> {
    card: &'a Card,
    lines: Vec<(Role, String)>,
    children: Vec<Block<'a>>,
    span: f64,
}

impl<'a> Block<'a> {
    /// Measures a card and its children, and updates `widths` with the widest box of each level.
    fn measure(card: &'a Card, level: usize, widths: &mut Vec<f64>) -> Self {
        let wrapped =
            |(role, line): (Role, String)| wrap(&line).into_iter().map(move |part| (role, part));
        let lines = card.texts().flat_map(wrapped).collect();
        widths.resize(widths.len().max(level + 1), 0.0);
        let children = card.children.iter().map(|child| Block::measure(child, level + 1, widths));
        let mut block = Block { card, lines, children: children.collect(), span: 0.0 };
        widths[level] = widths[level].max(block.width() + block.lanes_width());
        block.span = block.height().max(block.children_span());
        block
    }

    fn width(&self) -> f64 {
        self.lines.iter().map(|(_, line)| width_of(line)).fold(0.0, f64::max) + 2.0 * PADDING
    }

    fn height(&self) -> f64 {
        self.lines.len() as f64 * LINE_HEIGHT + PADDING
    }

    fn lanes_width(&self) -> f64 {
        let lanes = self.card.arrows().map(|arrow| arrow.to % MAX_LANES + 1).max();
        lanes.unwrap_or(0) as f64 * LANE_WIDTH
    }

    /// Returns how far below the box's middle the first line of each transition is.
    fn transition_offsets(&self) -> Vec<f64> {
        let mut offsets = Vec::new();
        for (line, (role, _)) in self.lines.iter().enumerate() {
            if *role == Role::Transition(offsets.len()) {
                offsets.push(self.line_offset(line));
            }
        }
        offsets
    }

    fn line_offset(&self, line: usize) -> f64 {
        (PADDING - self.height()) / 2.0 + (line as f64 + 0.5) * LINE_HEIGHT
    }

    fn children_span(&self) -> f64 {
        self.children.iter().map(|child| child.span + SIBLING_GAP).sum::<f64>() - SIBLING_GAP
    }

    /// `widths` begins at this block's level.
    fn draw(&self, left: f64, top: f64, widths: &[f64], in_disabled: bool, out: &mut String) {
        let (middle, next_left) = (top + self.span / 2.0, left + widths[0] + LEVEL_GAP);
        let disabled = in_disabled || self.card.disabled;
        self.draw_box(left, middle - self.height() / 2.0, disabled, out);
        let mut child_top = middle - self.children_span() / 2.0;
        let (from, bend) = (left + self.width(), next_left - LEVEL_GAP / 2.0 - self.lanes_width());
        let mut middles = Vec::new();
        for child in &self.children {
            let to = child_top + child.span / 2.0;
            middles.push(to);
            *out += &format!(
                "<path d=\"M{from} {middle}H{bend}V{to}H{next_left}\" fill=\"none\" stroke=\"#8b93a1\"/>\n"
            );
            child.draw(next_left, child_top, &widths[1..], disabled, out);
            child_top += child.span + SIBLING_GAP;
        }
        self.draw_arrows((from, middle), next_left, &middles, out);
    }

    /// Draws an arrow from each transition's text to its target's title. `own` is the middle of
    /// this box's right edge. `left` and `middles` locate the middle of each state's left edge.
    fn draw_arrows(&self, own: (f64, f64), left: f64, middles: &[f64], out: &mut String) {
        let own_offsets = self.transition_offsets();
        let offsets: Vec<_> = self.children.iter().map(Block::transition_offsets).collect();
        for arrow in self.card.arrows() {
            let (x, y) = match arrow.from {
                Some(state) => (left, middles[state] + offsets[state][arrow.index]),
                None => (own.0, own.1 + own_offsets[arrow.index]),
            };
            let lane = left - PADDING - (arrow.to % MAX_LANES + 1) as f64 * LANE_WIDTH;
            let end = middles[arrow.to] + self.children[arrow.to].line_offset(0);
            *out += &format!(
                "<path d=\"M{x} {y}H{lane}V{end}H{left}m-7 -4l7 4l-7 4\" fill=\"none\" stroke=\"{ARROW_COLOR}\" stroke-width=\"1.5\"/>\n"
            );
        }
    }

    fn draw_box(&self, x: f64, y: f64, disabled: bool, out: &mut String) {
        let colors = COLORS.into_iter().find(|colors| colors.0 == self.card.kind_name());
        let (_, fill, outline) = colors.unwrap_or(COLORS[COLORS.len() - 1]);
        let (width, height) = (self.width(), self.height());
        *out += if disabled { "<g opacity=\"0.5\">\n" } else { "<g>\n" };
        *out += &format!(
            "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"5\" fill=\"{fill}\" stroke=\"{outline}\"/>\n"
        );
        for (index, (role, line)) in self.lines.iter().enumerate() {
            *out += &text(line, *role, x + PADDING, y + PADDING / 2.0 + index as f64 * LINE_HEIGHT);
        }
        *out += "</g>\n";
    }
}

pub fn draw(title: Option<&str>, root: Option<&Card>) -> String {
    let title =
        title.or(root.is_none().then_some("no nodes")).map(|title| shown(title, MAX_NAME_LENGTH));
    let mut body = String::new();
    let (mut width, mut bottom) = (0.0, MARGIN);
    if let Some(title) = &title {
        body += &text(title, Role::Type, MARGIN, MARGIN);
        (width, bottom) = (width_of(title), MARGIN + LINE_HEIGHT + SIBLING_GAP);
    }
    if let Some(root) = root {
        let mut widths = Vec::new();
        let block = Block::measure(root, 0, &mut widths);
        block.draw(MARGIN, bottom, &widths, false, &mut body);
        width = width.max(widths.iter().map(|level| level + LEVEL_GAP).sum::<f64>() - LEVEL_GAP);
        bottom += block.span;
    }
    let (width, height) = (width + 2.0 * MARGIN, bottom + MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-size=\"{FONT_SIZE}\" xml:space=\"preserve\" \
         font-family=\"Menlo, Consolas, 'DejaVu Sans Mono', monospace\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n{body}</svg>\n"
    )
}

fn width_of(line: &str) -> f64 {
    columns_of(line) as f64 * COLUMN_WIDTH
}

fn text(line: &str, role: Role, x: f64, top: f64) -> String {
    let style = match role {
        Role::Type => r##"fill="#111827" font-weight="bold""##,
        Role::Name => r##"fill="#111827""##,
        Role::Abort => r##"fill="#b42318" font-weight="bold""##,
        Role::Literal => r##"fill="#4b5563""##,
        Role::Transition(_) => &format!("fill=\"{ARROW_COLOR}\""),
        Role::Binding => r##"fill="#1d4ed8""##,
    };
    // Non-ASCII text may use a fallback font of unknown width, so it is scaled to fit.
    let fit = match line.is_ascii() {
        true => String::new(),
        false => format!(r#" textLength="{}" lengthAdjust="spacingAndGlyphs""#, width_of(line)),
    };
    let line = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x}\" y=\"{}\" {style}{fit}>{line}</text>\n", top + FONT_SIZE)
}

fn columns_of(text: &str) -> usize {
    text.chars().filter_map(UnicodeWidthChar::width).sum()
}

/// Wraps text at a space if possible, and otherwise in the middle of a word.
fn wrap(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for c in text.chars() {
        if c != ' ' && columns_of(&line) + c.width().unwrap_or(0) > COLUMNS {
            let space = line.rfind(' ').filter(|&at| columns_of(&line[..at]) > COLUMNS / 3);
            let rest = line.split_off(space.map_or(line.len(), |at| at + 1));
            lines.push(std::mem::replace(&mut line, rest).trim_end().to_string());
        }
        line.push(c);
    }
    lines.push(line);
    lines
}
