//! Panics, and events that nobody drains.

use bt_core::Capture;

use super::*;

#[test]
fn a_panic_stops_its_own_agent_and_names_the_node() {
    let mut library = library();
    library.registry_mut().set_action("Risk", |ctx| {
        assert!(ctx.entity() != Entity::from_bits(1), "bad luck");
        Ok(Status::Running)
    });
    let risk = NodeSpec::new("ExecuteAction").set("actionName", "Risk").named("Gamble");
    let tree = library
        .load(Document::new(NodeSpec::new("Parallel").children([NodeSpec::new("Pulse"), risk])))
        .unwrap();
    let (mut manager, mut host) = (Manager::new(), Capture::new(()));
    let ids =
        [0, 1, 2].map(|bits| manager.add(Agent::new(&tree).with_entity(Entity::from_bits(bits))));
    manager.tick(0.25, &mut host);

    let [fault] = &host.faults[..] else { panic!("{:?}", host.faults) };
    assert_eq!((fault.agent_id(), fault.node().unwrap().name()), (Some(ids[1]), Some("Gamble")));
    assert!(fault.message().contains("bad luck"));
    assert_eq!(manager.drain().collect::<Vec<_>>(), [(ids[1], Halted)]);
    assert_eq!(manager.drain::<Beat>().count(), 3);
    assert_eq!(ticked(&mut manager), [ids[0], ids[2]]);
}

#[test]
fn undrained_events_are_bounded_and_their_loss_is_reported_once() {
    let ((mut manager, _), mut host) = (crowd(&tree(NodeSpec::new("Pulse")), 10), Capture::new(()));
    manager.set_event_limit(25);
    (0..10).for_each(|_| manager.tick(1.0, &mut host));

    assert_eq!((manager.lost_events(), host.faults.len()), (75, 1));
    assert!(host.faults[0].message().contains("Beat"));
    let times: Vec<_> = manager.drain::<Beat>().map(|(_, beat)| beat.time).collect();
    assert_eq!((times.len(), times[0], times[24]), (25, 8.0, 10.0));
}

#[test]
fn a_bad_dt_is_a_fault_and_no_frame() {
    let ((mut manager, _), mut host) = (crowd(&tree(NodeSpec::new("Pulse")), 1), Capture::new(()));
    [-1.0, f64::NAN].into_iter().for_each(|dt| manager.tick(dt, &mut host));
    assert_eq!((host.faults.len(), manager.time(), manager.drain::<Beat>().count()), (2, 0.0, 0));
}
