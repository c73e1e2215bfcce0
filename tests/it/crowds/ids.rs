use super::*;

#[test]
fn a_removed_agents_id_never_names_the_next_in_its_slot() {
    let pulse = tree(NodeSpec::new("Pulse"));
    let (mut manager, ids) = crowd(&pulse, 600);
    manager.remove(ids[300], &mut ()).unwrap();
    let newcomer = manager.add(Agent::new(&pulse));

    assert_ne!(newcomer, ids[300]);
    assert!(manager.get(ids[300]).is_none() && manager.get_mut(ids[300]).is_none());
    assert!(manager.remove(ids[300], &mut ()).is_none());
    assert_eq!(manager.len(), 600);
    assert_eq!(manager.iter().nth(300).unwrap().id(), newcomer);
    assert!(manager.get(AgentId::from_bits(u64::MAX)).is_none());
}

#[test]
fn remove_halts_and_take_does_not() {
    let (mut manager, ids) = crowd(&tree(NodeSpec::new("Pulse")), 2);
    frame(&mut manager);

    assert!(manager.remove(ids[0], &mut ()).unwrap().is_stopped());
    assert_eq!(manager.take(ids[1]).unwrap().active_nodes().len(), 1);
    assert_eq!(manager.drain().collect::<Vec<_>>(), [(ids[0], Halted)]);
    assert!(manager.is_empty() && frame(&mut manager).is_empty());
}

#[test]
fn a_newcomer_inherits_nothing_from_its_slot() {
    let (mut manager, ids) = crowd(&tree(NodeSpec::new("Pulse").set("nap", 99)), 1);
    manager.get_mut(ids[0]).unwrap().set_period(5);
    (0..10).for_each(|_| _ = frame(&mut manager));
    manager.remove(ids[0], &mut ());

    let newcomer = manager.add(Agent::new(&tree(NodeSpec::new("Pulse"))));
    assert_eq!(frame(&mut manager), [(newcomer, Beat { dt: 0.25, time: 0.25, heard: 0 })]);
    assert_eq!(ticked(&mut manager), [newcomer]);
}

#[test]
fn a_paused_agents_clock_stands_still() {
    for root in [NodeSpec::new("Pulse"), NodeSpec::new("Pulse").set("nap", 99)] {
        let (mut manager, ids) = crowd(&tree(root), 1);
        (0..2).for_each(|_| _ = frame(&mut manager));
        manager.get_mut(ids[0]).unwrap().pause();
        manager.get_mut(ids[0]).unwrap().send("knock", Value::NULL);
        assert!((0..4).all(|_| frame(&mut manager).is_empty()));

        manager.get_mut(ids[0]).unwrap().resume();
        assert_eq!(frame(&mut manager), [(ids[0], Beat { dt: 0.25, time: 0.75, heard: 1 })]);
    }
}
