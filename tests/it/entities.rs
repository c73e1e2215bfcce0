//! References to entities never dangle, on any host that can say whether one lives.

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::{Capture, Referrer, ValueType};
use serde_json::{Value as Json, json};

const ORC: Entity = Entity::from_bits(1);
const ELF: Entity = Entity::from_bits(2);

#[derive(Default)]
struct Level {
    id: u64,
    dead: Vec<Entity>,
}

impl Host for Level {
    fn is_alive(&self, entity: Entity) -> bool {
        !self.dead.contains(&entity)
    }

    fn world_id(&self) -> Option<u64> {
        Some(self.id)
    }
}

/// Says who lives, and not which world it is.
struct WithoutOrc;

impl Host for WithoutOrc {
    fn is_alive(&self, entity: Entity) -> bool {
        entity != ORC
    }
}

fn load(root: Json) -> (Tree, Globals) {
    let declared = [("boss", ValueType::Entity), ("squad", ValueType::Array)];
    let globals = Globals::new(declared.map(|(name, kind)| Declaration::new(name, kind))).unwrap();
    let mut library = bt_nodes::library();
    library.set_globals(globals.clone());
    (library.load_str(&json!({ "root": root }).to_string()).unwrap(), globals)
}

/// Runs while the variable is not null.
fn while_set(variable: &str) -> Json {
    json!({ "type": "Sequence", "children": [
        { "type": "BlackboardExists", "abortType": "self", "config": { "key": variable } },
        { "type": "Idle" }
    ] })
}

#[test]
fn observers_see_a_variable_or_a_global_lose_its_entity() {
    for variable in ["target", "boss"] {
        let (mut agent, mut level) = (Agent::new(&load(while_set(variable)).0), Level::default());
        agent.set(variable, ORC).unwrap();
        assert_eq!(agent.run_to_end(0.1, 3, &mut level), Status::Running);
        level.dead.push(ORC);
        assert_eq!(agent.tick(0.1, &mut level), Status::Failure);
        assert_eq!(agent.get(variable), Some(Value::NULL));
    }
}

#[test]
fn globals_that_the_tree_does_not_name_are_swept_too() {
    let (tree, globals) = load(json!({ "type": "Idle" }));
    let mut agent = Agent::new(&tree);
    globals.set("boss", ORC).unwrap();
    globals.set("squad", vec![ORC, ELF]).unwrap();
    agent.tick(0.1, &mut WithoutOrc);
    assert_eq!(globals.get("boss"), Some(Value::NULL));
    assert_eq!(globals.get("squad"), Some(vec![None, Some(ELF)]));

    agent.tick(0.1, &mut Level { dead: vec![ELF], id: 0 });
    assert_eq!(globals.get("squad"), Some(vec![Value::NULL; 2]));
}

#[test]
fn a_paused_agent_is_swept_inside_lists_and_objects() {
    let mut agent = Agent::new(&load(json!({ "type": "Idle" })).0);
    let sighting = |who: Value| Value::from(vec![Value::map([("who", who), ("by", ELF.into())])]);
    agent.set("seen", sighting(ORC.into())).unwrap();
    agent.pause();
    agent.tick(0.1, &mut WithoutOrc);
    assert_eq!(agent.get("seen"), Some(sighting(Value::NULL)));
}

/// Whether an event's payload is null.
#[node_executor(condition)]
fn has_null_payload(ctx: &Context) -> bool {
    ctx.events().iter().any(|event| event.payload.is_null())
}

#[test]
fn an_events_payload_is_swept_before_a_node_sees_it() {
    let mut agent = Agent::new(&load(json!({ "type": "HasNullPayload" })).0);
    for (attacker, status) in [(ELF, Status::Failure), (ORC, Status::Success)] {
        agent.send("hit", attacker);
        assert_eq!(agent.tick(0.1, &mut WithoutOrc), status);
    }
}

#[test]
fn another_world_is_a_fault_and_changes_nothing() {
    let mut agent = Agent::new(&load(while_set("target")).0);
    agent.set("target", ORC).unwrap();
    agent.tick(1.0, &mut Level::default());

    let mut abroad = Capture::new(Level { id: 1, dead: vec![ORC] });
    assert_eq!(agent.tick(1.0, &mut abroad), Status::Running);
    agent.stop(&mut abroad);
    agent.forget_dead(&mut abroad);
    let is_about_the_world = |fault: &&bt_core::Fault| fault.message().contains("another world");
    assert_eq!(abroad.faults.iter().filter(is_about_the_world).count(), 3);

    agent.tick(1.0, &mut Level::default());
    assert_eq!((agent.time(), agent.get("target")), (2.0, Some(ORC)));
}

#[test]
fn one_call_lists_who_refers_to_an_entity() {
    let (tree, globals) = load(while_set("boss"));
    let mut agents = [Agent::new(&tree), Agent::new(&tree)];
    agents[0].set("boss", ORC).unwrap();
    agents[0].set("friend", ELF).unwrap();
    agents[1].set("seen", vec![ELF, ORC]).unwrap();
    let found = Referrer::find(ORC, agents.iter().enumerate(), [&globals]);
    let found: Vec<_> = found.iter().map(|one| (one.agent, &*one.variable)).collect();
    assert_eq!(found, [(Some(1), "seen"), (None, "boss")]);
}

/// Sleeps while the variable is not null.
fn asleep_while_set(variable: &str) -> Json {
    let mut root = while_set(variable);
    root["children"][1] = json!({ "type": "Wait", "config": { "duration": 1000 } });
    root
}

#[test]
fn a_death_wakes_a_sleeping_agent_that_watches_it() {
    for variable in ["target", "boss"] {
        let (mut crowd, mut level) = (Manager::new(), Level::default());
        let id = crowd.add(Agent::new(&load(asleep_while_set(variable)).0));
        crowd.get_mut(id).unwrap().set(variable, ORC).unwrap();
        (0..3).for_each(|_| crowd.tick(0.1, &mut level));
        assert!(crowd.get(id).unwrap().is_asleep());
        level.dead.push(ORC);
        crowd.tick(0.1, &mut level);
        assert_eq!(crowd.get(id).unwrap().status(), Some(Status::Failure), "{variable}");
    }
}

#[test]
fn a_manager_sweeps_agents_that_do_not_tick_and_every_set_of_globals() {
    let (tree, globals) = load(json!({ "type": "Wait", "config": { "duration": 1000 } }));
    let (squad, mut crowd, mut level) = (globals.fresh(), Manager::new(), Level::default());
    let [sleeper, paused] = [(); 2].map(|()| crowd.add(Agent::new(&tree)));
    crowd.tick(0.1, &mut level);
    crowd.get_mut(paused).unwrap().pause();
    crowd.get_mut(paused).unwrap().update(|agent| agent.set_globals(&squad)).unwrap();
    for (id, set) in [(sleeper, &globals), (paused, &squad)] {
        crowd.get_mut(id).unwrap().set("seen", vec![ORC]).unwrap();
        set.set("boss", ORC).unwrap();
    }
    (0..2).for_each(|_| crowd.tick(0.1, &mut level));
    let holders: Vec<_> = crowd.referrers(ORC).iter().map(|one| one.agent).collect();
    assert_eq!(holders, [Some(sleeper), Some(paused), None, None]);

    level.dead.push(ORC);
    crowd.tick(0.1, &mut level);
    assert_eq!(crowd.referrers(ORC), []);
    assert!(crowd.get(sleeper).unwrap().is_asleep());
}

#[test]
fn a_manager_and_its_agents_belong_to_one_world() {
    let tree = load(json!({ "type": "Idle" })).0;
    let [mut home, mut abroad] = [0, 1].map(|id| Capture::new(Level { id, dead: Vec::new() }));
    let (mut crowd, mut stranger) = (Manager::new(), Agent::new(&tree));
    stranger.tick(1.0, &mut abroad);
    let [native, stranger] = [Agent::new(&tree), stranger].map(|agent| crowd.add(agent));
    crowd.tick(1.0, &mut home);
    crowd.get_mut(stranger).unwrap().resume();
    crowd.tick(1.0, &mut home);
    assert_eq!([native, stranger].map(|id| crowd.get(id).unwrap().time()), [2.0, 1.0]);
    assert_eq!(home.faults.len(), 2);

    crowd.tick(1.0, &mut abroad);
    let mut native = crowd.take(native).unwrap();
    native.tick(1.0, &mut abroad);
    assert_eq!((abroad.faults.len(), native.time()), (2, 2.0));
    assert!(
        home.faults.iter().chain(&abroad.faults).all(|one| one.message().contains("another world"))
    );
}

#[test]
fn a_restored_agent_may_enter_another_world() {
    let mut agent = Agent::new(&load(json!({ "type": "Idle" })).0);
    agent.tick(1.0, &mut Level::default());
    agent.restore(&agent.snapshot());
    agent.tick(1.0, &mut Level { id: 1, dead: Vec::new() });
    assert_eq!(agent.time(), 2.0);
}
