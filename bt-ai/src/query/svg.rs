//! Draws a top-down view of a query's result.

use std::fmt::{self, Write};

use bt_core::Vec3;
use bt_core::names::printable;

use super::QueryRun;

const SIZE: f64 = 560.0;
const BORDER: f64 = 50.0;

pub(super) fn draw(run: &QueryRun, out: &mut impl Write) -> fmt::Result {
    let all = run.items.iter().map(|item| &item.position).chain(&run.centers);
    let (low, high) = all.fold((run.querier, run.querier), |(low, high), at| {
        let low = Vec3::new(low.x.min(at.x), low.y.min(at.y), 0.0);
        (low, Vec3::new(high.x.max(at.x), high.y.max(at.y), 0.0))
    });
    let scale = (SIZE - 2.0 * BORDER) / (high.x - low.x).max(high.y - low.y).max(1e-9);
    let place = |point: Vec3| {
        let offset = (point - (low + high) / 2.0) * scale;
        format!(
            r#"transform="translate({:.1} {:.1})""#,
            SIZE / 2.0 + offset.x,
            SIZE / 2.0 - offset.y
        )
    };

    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIZE} {SIZE}" font-family="sans-serif" font-size="10" text-anchor="middle">
<rect width="{SIZE}" height="{SIZE}" fill="#fff"/>
<text x="280" y="20" font-size="14">{}: {} of {} items kept</text>
<text x="280" y="548" fill="#555">darker: better · ringed: can be picked · ×: dropped · ◆: querier · +: center</text>"##,
        escape(&run.name),
        run.kept().len(),
        run.items.len(),
    )?;
    let pickable = run.top().len();
    for (rank, item) in run.items.iter().enumerate().rev() {
        write!(out, "<g {}>", place(item.position))?;
        if let Some(score) = item.score {
            let ring = if rank < pickable { r##" stroke="#e8590c" stroke-width="3""## } else { "" };
            let lightness = 85.0 - 55.0 * score;
            write!(out, r#"<circle r="7" fill="hsl(210,70%,{lightness:.0}%)"{ring}/>"#)?;
            write!(out, r#"<text y="19">{score:.2}</text>"#)?;
        } else {
            let test = item.dropped_by().unwrap_or_default();
            write!(
                out,
                r##"<title>dropped by {test}</title><path d="M-4-4 4 4M-4 4 4-4" stroke="#999" stroke-width="2"/>"##
            )?;
        }
        writeln!(out, "</g>")?;
    }
    for center in &run.centers {
        writeln!(out, r##"<path {} d="M-7 0H7M0-7V7" stroke="#000"/>"##, place(*center))?;
    }
    writeln!(out, r#"<path {} d="M-5 0 0 5 5 0 0-5Z"/>"#, place(run.querier))?;
    writeln!(out, "</svg>")
}

fn escape(text: &str) -> String {
    let text = printable(text, 40).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
