//! Lower rates and the cap.

use bt_core::Rng;

use super::*;

#[test]
fn slower_agents_are_spread_evenly_and_get_the_time_that_has_passed() {
    let (mut manager, ids) = crowd(&tree(NodeSpec::new("Pulse")), 800);
    // Every fourth slot, which a spread by slot would put in one frame.
    let slow: Vec<_> = ids.iter().copied().step_by(4).collect();
    slow.iter().for_each(|id| manager.get_mut(*id).unwrap().set_period(4));
    (0..4).for_each(|_| _ = frame(&mut manager));

    for _ in 0..8 {
        let beats = frame(&mut manager);
        assert_eq!(beats.len(), 600 + 50);
        for (id, beat) in beats {
            assert_eq!(
                (beat.dt, beat.time),
                (if slow.contains(&id) { 1.0 } else { 0.25 }, manager.time())
            );
        }
    }
}

#[test]
fn a_capped_frame_takes_the_agents_in_turn() {
    let (mut manager, ids) = crowd(&tree(NodeSpec::new("Pulse")), 5);
    manager.set_frame_cap(Some(2));
    let turns: Vec<_> = (0..4).map(|_| ticked(&mut manager)).collect();
    assert_eq!(turns, [[ids[0], ids[1]], [ids[2], ids[3]], [ids[0], ids[4]], [ids[1], ids[2]]]);

    manager.set_frame_cap(None);
    let owed: Vec<_> = frame(&mut manager).into_iter().map(|(_, beat)| beat.dt).collect();
    assert_eq!(owed, [0.5, 0.25, 0.25, 0.75, 0.5]);
}

#[test]
fn sleeping_agents_take_no_share_of_a_cap() {
    let (mut manager, _) = crowd(&tree(NodeSpec::new("Pulse").set("nap", 99)), 10);
    frame(&mut manager);
    let busy = manager.add(Agent::new(&tree(NodeSpec::new("Pulse"))));
    manager.set_frame_cap(Some(1));
    assert!((0..3).all(|_| ticked(&mut manager) == [busy]));
}

#[test]
fn whatever_the_pace_no_time_and_no_event_is_lost() {
    for seed in 0..40 {
        let rng = Rng::new(seed);
        let (mut manager, ids) = crowd(&tree(NodeSpec::new("Pulse")), 12);
        let (mut sent, mut heard, mut given) = ([0; 12], [0; 12], [0.0; 12]);
        for number in 0..80 {
            let (index, cap) = (rng.index(12), 1 + rng.index(12));
            match if number < 70 { rng.index(5) } else { 9 } {
                0 => manager.get_mut(ids[index]).unwrap().set_period(rng.index(6) as u32),
                1 => manager.set_frame_cap(Some(cap).filter(|cap| *cap < 9)),
                9 => {
                    manager.set_frame_cap(None);
                    ids.iter().for_each(|id| manager.get_mut(*id).unwrap().set_period(1));
                }
                _ => {
                    manager.get_mut(ids[index]).unwrap().send("news", number);
                    sent[index] += 1;
                }
            }
            for (id, beat) in frame(&mut manager) {
                let index = ids.iter().position(|known| *known == id).unwrap();
                (heard[index], given[index]) = (heard[index] + beat.heard, given[index] + beat.dt);
                assert_eq!(beat.time, manager.time(), "seed {seed}");
            }
        }
        assert_eq!((heard, given), (sent, [20.0; 12]), "seed {seed}");
    }
}
