//! Records a run as an animated SVG. One unit is 5 cm, so that every number is short and whole.

use std::fmt::{self, Display, Formatter};

use bt_ai::angles;

use crate::arena::{Arena, FRAMES_PER_SECOND};
use crate::level::{BODY_RADIUS, WALLS, YARD};
use crate::rules::HEROES;
use crate::world::{REACH, entity};

const SCALE: f64 = 20.0;
/// The viewer interpolates between the frames that are kept.
const KEEP_EVERY: usize = 5;

const LOOKS: [(&str, &str); 7] = [
    ("hero", "#2f7de1"),
    ("patrol", "#8b97a3"),
    ("hunt", "#f29b18"),
    ("strafe", "#a45de0"),
    ("attack", "#e5383b"),
    ("stagger", "#2bb673"),
    ("dead", "#d5d0c4"),
];

#[derive(Default)]
pub struct Film {
    /// For each character, its pose in every frame.
    tracks: Vec<Vec<Pose>>,
}

#[derive(Clone, Copy)]
struct Pose {
    x: f64,
    y: f64,
    /// Not wrapped, so that the viewer turns it the short way.
    facing: f64,
    colour: &'static str,
    is_swinging: bool,
}

impl Film {
    pub fn record(&mut self, arena: &Arena) {
        let (characters, rules) = (&arena.world.characters, &arena.world.rules);
        self.tracks.resize(characters.len(), Vec::new());
        for (n, (character, track)) in characters.iter().zip(&mut self.tracks).enumerate() {
            let (body, tags) = (character.body, &character.tags);
            let hunts =
                arena.guards.iter().any(|it| it.agent.entity() == entity(n) && it.target.is_some());
            let look = match () {
                () if body.team == HEROES => 0,
                () if !body.alive => 6,
                () if tags.has(&rules.staggered) => 5,
                () if tags.has(&rules.attacking) => 4,
                () if tags.has(&rules.strafing) => 3,
                () => 1 + usize::from(hunts),
            };
            let before = track.last().map_or(0.0, |pose| pose.facing);
            track.push(Pose {
                x: body.position.x,
                y: body.position.y,
                facing: before + angles::between(before, body.facing),
                colour: LOOKS[look].1,
                is_swinging: character
                    .abilities
                    .running()
                    .any(|run| (0.45..0.7).contains(&run.elapsed)),
            });
        }
    }
}

impl Display for Film {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [left, bottom, right, top] = YARD.map(units);
        let (width, height) = (right - left, top - bottom);
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{} {} {} {}" font-family="sans-serif" font-size="11">
<title>Guards see a hero, circle him, strike, and lose him when he hides</title>
<rect x="{}" y="{}" width="{}" height="{}" rx="4" fill="#39424e"/>
<rect x="{left}" y="{}" width="{width}" height="{height}" fill="#f5f1e8"/>"##,
            left - 6,
            -top - 6,
            width + 12,
            height + 32,
            left - 6,
            -top - 6,
            width + 12,
            height + 32,
            -top,
        )?;
        for [left, bottom, right, top] in WALLS.map(|wall| wall.map(units)) {
            writeln!(
                f,
                r##"<path d="M{left} {}H{right}V{}H{left}Z" fill="#39424e"/>"##,
                -top, -bottom
            )?;
        }
        for (column, (name, colour)) in (0..).zip(LOOKS) {
            let (x, y) = (left + 30 + 76 * column, 13 - bottom);
            write!(f, r#"<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>"#)?;
            writeln!(f, r##"<text x="{}" y="{}" fill="#fff">{name}</text>"##, x + 9, y + 4)?;
        }
        // Those who die come first, so that the living walk over them.
        let mut tracks: Vec<_> = self.tracks.iter().collect();
        tracks.sort_by_key(|track| {
            track.iter().position(|it| it.colour == LOOKS[6].1).unwrap_or(usize::MAX)
        });
        tracks.into_iter().try_for_each(|track| draw(track, f))?;
        writeln!(f, "</svg>")
    }
}

fn units(metres: f64) -> i32 {
    (metres * SCALE).round() as i32
}

fn draw(track: &[Pose], f: &mut Formatter) -> fmt::Result {
    let frames = (track.len() - 1).max(1) as f64;
    let timing =
        format!(r#"dur="{}s" repeatCount="indefinite""#, frames / f64::from(FRAMES_PER_SECOND));
    let glide = |kind: &str, value: &dyn Fn(&Pose) -> String| {
        let values: Vec<_> = track.iter().step_by(KEEP_EVERY).map(value).collect();
        let values = values.join(";");
        format!(
            r#"<animateTransform attributeName="transform" type="{kind}" {timing} values="{values}"/>"#
        )
    };
    let switch = |attribute: &str, value: &dyn Fn(&Pose) -> &'static str| {
        let mut changes: Vec<_> = track.iter().map(value).enumerate().collect();
        changes.dedup_by_key(|(_, value)| *value);
        let (times, values): (Vec<_>, Vec<_>) = changes
            .into_iter()
            .map(|(frame, value)| (format!("{:.4}", frame as f64 / frames), value))
            .unzip();
        let (times, values) = (times.join(";"), values.join(";"));
        format!(
            r#"<animate attributeName="{attribute}" calcMode="discrete" {timing} keyTimes="{times}" values="{values}"/>"#
        )
    };
    let place = |pose: &Pose| format!("{} {}", units(pose.x), -units(pose.y));
    let (radius, reach) = (units(BODY_RADIUS), units(REACH - BODY_RADIUS));
    writeln!(f, r#"<g transform="translate({})" fill="{}">"#, place(&track[0]), track[0].colour)?;
    writeln!(f, "{}\n{}", glide("translate", &place), switch("fill", &|pose| pose.colour))?;
    writeln!(f, "<g>{}", glide("rotate", &|pose| (-pose.facing.round() as i32).to_string()))?;
    let swing = switch("opacity", &|pose| if pose.is_swinging { ".4" } else { "0" });
    let (x, y) = (reach / 2, reach * 7 / 8);
    writeln!(
        f,
        r#"<path d="M0 0 {x} -{y}A{reach} {reach} 0 0 1 {x} {y}Z" opacity="0">{swing}</path>"#
    )?;
    writeln!(f, r##"<circle r="{radius}"/><path d="M1-4 {radius} 0 1 4Z" fill="#fff"/></g></g>"##)
}
