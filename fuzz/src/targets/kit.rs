//! The AI kit's part of a save: the scene, and a character's components.

use bt_ai::{Abilities, Motion, Scene, Sight, Tags};
use bt_core::{Entity, Vec3};
use serde_json::{Value as Json, json};

use super::Target;
use crate::{mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

type Saved = (Scene, Tags, Abilities, Motion);

fn seeds() -> Vec<Vec<u8>> {
    let [scene, save] = [".scene.json", ".save.json"].map(|ending| {
        serde_json::from_slice::<Json>(&seeds::files("bt-ai/tests/golden", ending)[0]).unwrap()
    });
    let saved = |it: &Json| json!([scene, it["tags"], it["abilities"], it["motion"]]);
    save["parts"].as_array().unwrap().iter().map(|parts| seeds::bytes(&saved(parts))).collect()
}

fn run(input: &[u8]) -> bool {
    let Ok(mut saved) = serde_json::from_slice::<Saved>(input) else { return false };
    let (scene, tags, abilities, motion) = &mut saved;
    let me = Entity::from_bits(0);
    for dt in [0.1, 0.0, 5.0] {
        Sight::default().look(scene, me, None, dt, |_, _| true);
        let mut bodies: Vec<_> = scene.within(Vec3::ZERO, 1e3).map(|(id, it)| (id, *it)).collect();
        bodies.retain(|(id, _)| *id != me);
        bodies.extend(motion.step(me, scene, dt).map(|moved| (me, moved)));
        scene.update(dt, bodies);
        tags.update(dt);
        abilities.update(dt, tags, |_, _| {});
    }
    scene.map_entities(|entity| (entity != me).then_some(entity));
    let written = serde_json::to_string(&saved).unwrap();
    serde_json::from_str::<Saved>(&written).unwrap_or_else(|error| panic!("{error}: {written}"));
    true
}
