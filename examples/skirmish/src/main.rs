//! A knight against a goblin and a witch. All three follow `fighter.bt.json`, with the nodes of
//! `examples/combat`.

use std::error::Error;
use std::sync::Arc;

use bt_core::prelude::*;
use bt_core::{LogLine, Var};
use combat::{Attack, AttackType, Health, Position, Weapon};

const DT: f64 = 0.1;

const TARGET: Var<Entity> = Var::new("target");
const TARGET_POSITION: Var<Vec2> = Var::new("targetPosition");

struct Fighter {
    name: &'static str,
    is_monster: bool,
    position: Position,
    health: Health,
}

/// A fighter's entity is its index.
struct World {
    fighters: Vec<Fighter>,
    time: f64,
}

impl World {
    fn say(&self, who: Entity, what: &str) {
        println!("{:4.1}s  The {} {what}.", self.time, self.fighters[index(who)].name);
    }

    fn nearest_enemy(&self, of: Entity) -> Option<Entity> {
        let me = &self.fighters[index(of)];
        let distance = |other: &Fighter| other.position.0.distance(me.position.0);
        let enemies = (0..).zip(&self.fighters);
        let enemies =
            enemies.filter(|(_, one)| one.is_monster != me.is_monster && one.health.0 > 0.0);
        let (nearest, _) = enemies.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
        Some(Entity::from_bits(nearest))
    }

    fn resolve(&mut self, attacker: Entity, Attack { target, damage, attack_type }: Attack) {
        let victim = &mut self.fighters[index(target)];
        victim.health.0 -= damage;
        let verb = if attack_type == AttackType::Magic { "hexes" } else { "hits" };
        let what = format!("{verb} the {} for {damage}", victim.name);
        self.say(attacker, &what);
        if !self.is_alive(target) {
            self.say(target, "falls");
        }
    }
}

fn index(entity: Entity) -> usize {
    entity.to_bits() as usize
}

impl Host for World {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        let fighter = &self.fighters[index(entity)];
        request.offer(&fighter.position).offer(&fighter.health);
    }

    // Nodes may move a fighter. Only the game changes its health.
    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        request.offer(&mut self.fighters[index(entity)].position);
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.fighters[index(entity)].health.0 > 0.0
    }

    fn log(&mut self, line: LogLine) {
        self.say(line.entity(), line.message());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // The plugin's nodes register themselves, since this program uses its crate.
    let tree =
        bt_nodes::library().load_file(concat!(env!("CARGO_MANIFEST_DIR"), "/fighter.bt.json"))?;
    tree.check_vars(&[&TARGET, &TARGET_POSITION])?;

    let mut world = World { fighters: Vec::new(), time: 0.0 };
    let mut spawn = |name, is_monster, home: Vec2, health| {
        let id = world.fighters.len() as u64;
        world.fighters.push(Fighter {
            name,
            is_monster,
            position: Position(home),
            health: Health(health),
        });
        let mut agent = Agent::new(&tree).with_entity(Entity::from_bits(id)).with_seed(id);
        agent.set("home", home).map(|()| agent)
    };
    let mut knight = spawn("knight", false, Vec2::new(0.0, 0.0), 80.0)?;
    let mut goblin = spawn("goblin", true, Vec2::new(9.0, 0.0), 25.0)?;
    let mut witch = spawn("witch", true, Vec2::new(12.0, 6.0), 20.0)?;
    knight.set("weapon", Arc::new(Weapon { bonus: 4.0 }))?;
    goblin.set("fleeBelow", 10)?;
    witch.set("style", AttackType::Magic)?;
    witch.set("strength", 9)?;

    let mut agents = [knight, goblin, witch];
    while world.time < 60.0 {
        world.time += DT;
        for agent in &mut agents {
            let me = agent.entity();
            if !world.is_alive(me) {
                agent.stop(&mut world);
                continue;
            }
            let Some(enemy) = world.nearest_enemy(me) else {
                world.say(me, "has won");
                return Ok(());
            };
            agent.set_var(TARGET, enemy)?;
            agent.set_var(TARGET_POSITION, world.fighters[index(enemy)].position.0)?;
            agent.tick(DT, &mut world);
            agent.drain().for_each(|attack| world.resolve(me, attack));
        }
    }
    Err("nobody won within a minute".into())
}
