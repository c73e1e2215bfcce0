//! What wakes a sleeping agent, and what does not.

use std::task::Waker;

use bt_core::ValueType;
use bt_core::document::Declaration;

use super::*;

fn sleeper() -> NodeSpec {
    NodeSpec::new("Pulse").set("nap", 1e9).set("watches", "alarm")
}

fn asleep(tree: &Tree) -> (Manager, AgentId) {
    let (mut manager, ids) = crowd(tree, 1);
    assert_eq!(ticked(&mut manager), ids);
    assert!(frame(&mut manager).is_empty() && manager.get(ids[0]).unwrap().is_asleep());
    (manager, ids[0])
}

#[test]
fn its_time_wakes_it_with_one_frames_dt() {
    let (mut manager, id) = asleep(&tree(NodeSpec::new("Pulse").set("nap", 1)));
    assert!((0..2).all(|_| frame(&mut manager).is_empty()));
    assert_eq!(manager.get(id).unwrap().time(), 1.0);
    assert_eq!(frame(&mut manager), [(id, Beat { dt: 0.25, time: 1.25, heard: 0 })]);
}

#[test]
fn only_a_change_to_a_variable_that_it_watches_wakes_it() {
    let document = Document::new(sleeper()).variable("alarm", false).variable("mood", 0);
    let (mut manager, id) = asleep(&library().load(document).unwrap());
    manager.get_mut(id).unwrap().set("mood", 1).unwrap();
    manager.get_mut(id).unwrap().set("alarm", false).unwrap();
    assert!(frame(&mut manager).is_empty());

    manager.get_mut(id).unwrap().set("alarm", true).unwrap();
    assert_eq!(ticked(&mut manager), [id]);
    assert!(frame(&mut manager).is_empty());
}

#[test]
fn a_global_that_it_watches_wakes_it() {
    let globals =
        Globals::new(["alarm", "mood"].map(|name| Declaration::new(name, ValueType::Any))).unwrap();
    let (mut manager, id) =
        asleep(&library().set_globals(globals.clone()).load(Document::new(sleeper())).unwrap());
    globals.set("mood", 1).unwrap();
    assert!(frame(&mut manager).is_empty());

    globals.set("alarm", true).unwrap();
    assert_eq!(ticked(&mut manager), [id]);
}

#[test]
fn an_event_wakes_it() {
    let (mut manager, id) = asleep(&tree(sleeper()));
    manager.get_mut(id).unwrap().send("knock", 1);
    assert_eq!(frame(&mut manager), [(id, Beat { dt: 0.25, time: 0.75, heard: 1 })]);
}

#[test]
fn a_waker_wakes_it_also_if_woken_before_it_sleeps() {
    let mut library = library();
    library.registry_mut().set_action("Ask", |ctx| {
        let waker = ctx.waker();
        if ctx.is_start() {
            waker.wake_by_ref();
        }
        ctx.emit(waker);
        ctx.sleep();
        Ok(Status::Running)
    });
    let (mut manager, _) = crowd(
        &library
            .load(Document::new(NodeSpec::new("ExecuteAction").set("actionName", "Ask")))
            .unwrap(),
        1,
    );
    let mut wakers = || {
        manager.tick(0.25, &mut ());
        manager.drain::<Waker>().map(|(_, waker)| waker).next()
    };
    assert!(wakers().is_some());
    let waker = wakers().expect("it woke itself in its first tick");
    assert!(wakers().is_none());

    std::thread::spawn(|| waker.wake()).join().unwrap();
    assert!(wakers().is_some());
    assert!(wakers().is_none());
}

#[test]
fn a_wait_ends_in_the_right_frame_after_a_month() {
    let (mut manager, _) = crowd(&tree(NodeSpec::new("Idle")), 0);
    manager.tick(30.0 * 24.0 * 3600.0, &mut ());
    let id = manager.add(Agent::new(&tree(NodeSpec::new("Wait").set("duration", 600))));
    let frames = (1..40_000).find(|_| {
        manager.tick(1.0 / 60.0, &mut ());
        manager.get(id).unwrap().status() == Some(Status::Success)
    });
    assert_eq!(frames, Some(1 + 600 * 60));
}
