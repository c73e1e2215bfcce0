//! `#[component]` and `#[resource]` parameters.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bt_core::testing::{NodeTest, TestHost};
use bt_core::{LogLevel, plugin};

use super::*;

#[derive(Clone, Debug, PartialEq)]
struct Health(f64);
struct Armor(f64);
struct Weather(f64);
/// It cannot be cloned.
struct Ledger(Vec<f64>);

#[node_executor(action, manual)]
fn suffer(
    ctx: &mut Context,
    #[component] health: &mut Health,
    #[component] armor: Option<&Armor>,
    #[resource] weather: &Weather,
) {
    health.0 -= (weather.0 - armor.map_or(0.0, |armor| armor.0)) * ctx.dt();
}

fn in_a_storm() -> NodeTest {
    NodeTest::new::<Suffer>("{}").with_resource(Weather(8.0))
}

#[test]
fn several_parameters_stand_beside_a_context() {
    let mut test = in_a_storm().with_component(Health(10.0));
    test.tick(0.5).unwrap();
    assert_eq!(test.component::<Health>().0, 6.0);
    let mut test = test.with_component(Armor(6.0));
    test.tick(0.5).unwrap();
    assert_eq!(test.component::<Health>().0, 5.0);
}

#[test]
fn a_missing_one_is_a_fault_that_names_its_type() {
    let fault = in_a_storm().tick(1.0).unwrap_err();
    assert!(fault.message().ends_with("parameters::Health` to write"), "{fault}");

    let mut test = NodeTest::new::<Suffer>("{}").with_component(Health(10.0));
    let fault = test.tick(1.0).unwrap_err();
    assert!(fault.message().contains("no resource `it::api::parameters::Weather`"), "{fault}");
    assert_eq!((test.agent.status(), test.component()), (Some(Status::Failure), &Health(10.0)));

    let (mut homeless, mut host) = (Agent::new(test.agent.tree()), TestHost::new());
    homeless.tick(1.0, &mut host);
    assert!(host.faults[0].message().contains("`Agent::with_entity`"));
}

#[node_executor(condition, manual)]
fn is_sheltered(
    ctx: &Context,
    #[component] armor: Option<&Armor>,
    #[resource] weather: &Weather,
) -> bool {
    armor.is_some_and(|armor| armor.0 >= weather.0) && ctx.component::<Health>().is_some()
}

#[test]
fn a_condition_reads_them() {
    let test = NodeTest::new::<IsSheltered>("{}").with_resource(Weather(2.0));
    let mut test = test.with_component(Health(1.0));
    assert_eq!(test.tick(1.0).unwrap(), Status::Failure);
    assert_eq!(test.with_component(Armor(2.0)).tick(1.0).unwrap(), Status::Success);
}

#[node_executor(action, manual)]
fn note_health(#[component] health: Option<&mut Health>, #[resource] ledger: &mut Ledger) {
    ledger.0.extend(health.map(|health| std::mem::take(&mut health.0)));
}

#[test]
fn two_are_written_at_once_and_only_one_needs_clone() {
    let mut test = NodeTest::new::<NoteHealth>("{}").with_resource(Ledger(Vec::new()));
    test.tick(1.0).unwrap();
    let mut test = test.with_component(Health(3.0));
    test.tick(1.0).unwrap();
    assert_eq!((&test.resource::<Ledger>().0, test.component()), (&vec![3.0], &Health(0.0)));
}

/// Counts its clones.
#[derive(Default)]
struct Large(Arc<AtomicUsize>);

impl Clone for Large {
    fn clone(&self) -> Large {
        self.0.fetch_add(1, Ordering::Relaxed);
        Large(self.0.clone())
    }
}

#[node_executor(action, manual)]
fn write_large(ctx: &mut Context, #[component] _large: &mut Large, #[component] health: &Health) {
    ctx.emit(health.0);
}

#[node_executor(action, manual)]
fn read_large(ctx: &mut Context, #[component] _large: &Large, #[component] health: &mut Health) {
    health.0 = ctx.time();
}

#[test]
fn what_owns_memory_is_not_cloned_where_another_parameter_can_be() {
    for test in [NodeTest::new::<WriteLarge>("{}"), NodeTest::new::<ReadLarge>("{}")] {
        let mut test = test.with_component(Large::default()).with_component(Health(1.0));
        test.tick(1.0).unwrap();
        assert_eq!(test.component::<Large>().0.load(Ordering::Relaxed), 0);
    }
}

#[node_executor(action, manual)]
fn leech(ctx: &mut Context, #[component] own: &mut Health, from: Key<Entity>) -> NodeResult<()> {
    let victim = ctx.get(from)?.ok_or("no victim")?;
    own.0 += 1.0;
    ctx.component_of_mut::<Health>(victim)?.0 -= 1.0;
    Ok(())
}

#[test]
fn the_context_writes_the_world_but_for_what_a_parameter_would_overwrite() {
    let mut test = NodeTest::new::<Leech>(json!({ "from": "victim" })).with_component(Health(5.0));
    let (own, victim) = (test.agent.entity(), test.host.spawn());
    test.host.insert(victim, Health(5.0));
    let mut test = test.with_variable("victim", victim);
    test.tick(1.0).unwrap();
    assert_eq!([own, victim].map(|one| test.host.get::<Health>(one).unwrap().0), [6.0, 4.0]);

    let mut test = test.with_variable("victim", own);
    assert!(test.tick(1.0).unwrap_err().message().contains("as a `&mut` parameter"));
    assert_eq!(test.component::<Health>(), &Health(7.0), "what it wrote before the fault stays");
}

#[node_executor(decorator, manual)]
fn while_healthy(ctx: &mut Context, #[component] health: &Health) -> Status {
    if health.0 > 0.0 { ctx.tick_child(0) } else { Status::Failure }
}

#[test]
fn a_child_writes_what_its_parent_reads() {
    let root = parent("WhileHealthy", [leaf("Suffer", json!({}))]);
    let tree = load(&mut library(plugin![WhileHealthy, Suffer]), json!({ "root": root })).unwrap();
    let mut test =
        NodeTest::from_tree(&tree).with_component(Health(1.0)).with_resource(Weather(1.0));
    assert_eq!([1.0, 1.0].map(|dt| test.tick(dt).unwrap()), [Status::Success, Status::Failure]);
}

#[node_executor(action, manual)]
fn confess(
    ctx: &mut Context,
    #[resource] ledger: &mut Ledger,
    target: Out<Entity>,
    #[config(default)] panics: bool,
) -> NodeResult<()> {
    ledger.0.push(ctx.dt());
    ctx.log(LogLevel::Info, "sorry");
    assert!(!panics, "on purpose");
    ctx.set(target, Entity::from_bits(99))
}

#[test]
fn a_node_that_has_the_host_itself_still_logs_and_stores_no_dead_entity() {
    for panics in [false, true] {
        let test = NodeTest::new::<Confess>(json!({ "target": "target", "panics": panics }));
        let mut test = test.with_resource(Ledger(Vec::new()));
        let result = test.tick(0.5).map_err(|fault| fault.message().contains("on purpose"));
        assert_eq!(result, if panics { Err(true) } else { Ok(Status::Success) });
        assert_eq!((test.host.log.len(), &test.resource::<Ledger>().0), (1, &vec![0.5]));
        assert_eq!(test.agent.get("target"), (!panics).then_some(Value::NULL));
    }
}

/// Moves all that it has at each call, as a host is free to.
struct Restless(Box<(Health, Armor, Weather)>);

impl Restless {
    fn shift(&mut self) -> &mut (Health, Armor, Weather) {
        let (health, armor, weather) = &*self.0;
        *self = Restless(Box::new((health.clone(), Armor(armor.0), Weather(weather.0))));
        &mut self.0
    }
}

impl Host for Restless {
    fn component<'w>(&'w self, _: Entity, request: &mut Request<'w>) {
        request.offer(&self.0.1);
    }

    fn component_mut<'w>(&'w mut self, _: Entity, request: &mut RequestMut<'w>) {
        request.offer(&mut self.shift().0);
    }

    fn resource<'w>(&'w self, request: &mut Request<'w>) {
        request.offer(&self.0.2);
    }
}

#[test]
fn a_host_may_move_its_data_between_requests() {
    let mut host = Restless(Box::new((Health(10.0), Armor(1.0), Weather(3.0))));
    Agent::new(in_a_storm().agent.tree()).tick(1.0, &mut host);
    assert_eq!(host.0.0, Health(8.0));
}

#[test]
fn in_parallel_they_are_read_and_a_write_is_a_fault() {
    let tests = [NodeTest::new::<IsSheltered>("{}"), NodeTest::new::<NoteHealth>("{}")];
    for (test, faults) in tests.into_iter().zip([0, 1]) {
        let test = test.with_resource(Weather(1.0)).with_resource(Ledger(Vec::new()));
        let NodeTest { agent, mut host, .. } = test.with_component(Armor(1.0));
        let mut crowd = Manager::new();
        crowd.add(agent);
        crowd.tick_parallel(1.0, &mut host);
        assert_eq!(host.faults.len(), faults);
        assert!(host.faults.iter().all(|fault| fault.message().contains("read-only")));
    }
}

#[test]
#[should_panic(expected = "did you mean `from`")]
fn a_test_with_a_wrong_config_shows_the_diagnostics() {
    NodeTest::new::<Leech>(r#"{ "form": "victim" }"#);
}
