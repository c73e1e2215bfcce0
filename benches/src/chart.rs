//! The manual's chart.

use std::fmt::Write;

use crate::Measurement;

const LABEL_WIDTH: f64 = 150.0;
const LONGEST_BAR: f64 = 400.0;
const ROW: usize = 30;

/// Returns what the chart calls a measurement of the guard. The peers have only its best case.
fn label(one: &Measurement) -> Option<&'static str> {
    Some(match (one.subject, one.workload) {
        _ if (one.agents, one.threads) != (10_000, 1) => return None,
        ("floor", "variables") => "by hand",
        ("bt", "variables") => "bt: variables",
        ("bt", "expressions") => "bt: expressions",
        ("bt", "components") => "bt: components",
        ("bt", "hecs") => "bt: in hecs",
        ("bt-bevy", "components") => "bt: in Bevy",
        (peer @ ("bonsai-bt" | "behavior-tree-lite"), _) => peer,
        _ => return None,
    })
}

/// A bar for each form of the guard at 10,000 agents, as SVG.
pub fn guard(measurements: &[Measurement]) -> String {
    let mut bars: Vec<_> = measurements.iter().filter(|one| label(one).is_some()).collect();
    bars.sort_by(|a, b| a.ns_per_tick.total_cmp(&b.ns_per_tick));
    let (slowest, height) = (bars.last().map_or(1.0, |one| one.ns_per_tick), 56 + ROW * bars.len());
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 {height}" width="640" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="640" height="{height}" rx="6" fill="#fff"/>
<text x="16" y="26" font-weight="bold">Nanoseconds for one guard's tick, at 10,000 agents on one thread</text>
"##
    );
    for (row, one) in bars.iter().enumerate() {
        let (top, width) = (44 + ROW * row, (one.ns_per_tick / slowest * LONGEST_BAR).max(1.0));
        let (baseline, color) =
            (top + 15, if one.subject.starts_with("bt") { "#0969da" } else { "#8c959f" });
        _ = writeln!(
            svg,
            r#"<text x="{}" y="{baseline}" text-anchor="end">{}</text>"#,
            LABEL_WIDTH - 8.0,
            label(one).unwrap_or_default()
        );
        _ = writeln!(
            svg,
            r#"<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.1}" height="20" fill="{color}"/>"#
        );
        _ = writeln!(
            svg,
            r#"<text x="{:.1}" y="{baseline}">{:.1}</text>"#,
            LABEL_WIDTH + width + 6.0,
            one.ns_per_tick
        );
    }
    svg + "</svg>\n"
}
