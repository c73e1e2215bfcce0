use std::sync::Arc;

use bt_ai::{Body, Navigation, Scene, Tag, TagRegistry, Team};
use bt_core::{Entity, Vec3};

pub fn at(x: f64, y: f64) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

pub const fn id(bits: u64) -> Entity {
    Entity::from_bits(bits)
}

pub fn body(x: f64, y: f64, team: u32) -> Body {
    Body::new(at(x, y), Team(team))
}

pub fn dead(mut body: Body) -> Body {
    body.alive = false;
    body
}

/// Each body's entity is its index.
pub fn fill(scene: &mut Scene, dt: f64, bodies: &[Body]) {
    scene.update(dt, (0..).map(id).zip(bodies.iter().copied()));
}

pub fn scene(bodies: &[Body]) -> Scene {
    let mut scene = Scene::new();
    fill(&mut scene, 0.0, bodies);
    scene
}

pub fn scene_on(ground: &Arc<impl Navigation>, bodies: &[Body]) -> Scene {
    let mut scene = scene(bodies);
    scene.set_navigation(ground.clone());
    scene
}

pub fn tag(name: &str) -> Tag {
    TagRegistry::new().declare(name).unwrap()
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.distance(expected) < 1e-6, "{found:?} is not {expected:?}");
}

/// Compares with a committed file, which `UPDATE_GOLDEN=1` rewrites.
#[track_caller]
pub fn assert_golden(path: &str, text: &str) {
    let path = format!("{}/{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let golden = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(golden == text, "{path} is stale: run with UPDATE_GOLDEN=1");
}

/// Seeded numbers for property tests.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}
