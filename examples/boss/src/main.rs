//! A boss fight. All the boss's behavior is in `trees`, and mocks replace the game's actions.

use std::error::Error;

use bt_core::prelude::*;
use bt_nodes::mock::{Call, Mock};

const TICKS_A_SECOND: u32 = 10;
const DAMAGE_A_TICK: f64 = 1.0;

/// Returns each thing that the boss does, with its time. Its last minion dies at `enrage_second`.
fn fight(enrage_second: u32) -> Result<Vec<(f64, String)>, Box<dyn Error>> {
    let mut library = bt_nodes::library();
    for name in ["Swing", "Summon", "DropShield", "Roar", "Collapse"] {
        library.registry_mut().replace(Mock::action(1, Status::Success).into_definition(name));
    }
    let tree = library.load_file(concat!(env!("CARGO_MANIFEST_DIR"), "/trees/boss.bt.json"))?;

    let (mut boss, mut health, mut deeds) = (Agent::new(&tree), 100.0, Vec::new());
    for tick in 0.. {
        if tick == enrage_second * TICKS_A_SECOND {
            boss.send("enrage", Value::NULL);
        }
        boss.set("health", health)?;
        let status = boss.tick(1.0 / f64::from(TICKS_A_SECOND), &mut ());
        let time = f64::from(tick) / f64::from(TICKS_A_SECOND);
        for call in boss.drain::<Call>() {
            deeds.extend(call.to_string().strip_suffix(":start").map(|name| (time, name.into())));
        }
        if status != Status::Running {
            break;
        }
        if boss.get("shielded") != Some(true) {
            health -= DAMAGE_A_TICK;
        }
    }
    Ok(deeds)
}

fn main() -> Result<(), Box<dyn Error>> {
    for (time, deed) in fight(7)? {
        println!("{time:4.1} s  {deed}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use bt_nodes::scenario::Scenario;

    use super::*;

    #[test]
    fn it_goes_through_its_phases_as_its_scenario_says() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/boss.scenario.json");
        let scenario = Scenario::load_file(path).unwrap();
        let mut player = scenario.start(bt_nodes::library()).unwrap();
        assert!(player.agent().tree().warnings().is_empty());
        scenario.check(&mut player).unwrap();
    }

    #[test]
    fn the_shield_drops_once_whether_its_phase_ends_or_is_cut_short() {
        for (enrage_second, dropped) in [(7, 7.0), (99, 14.0)] {
            let deeds = fight(enrage_second).unwrap();
            let drops = deeds.iter().filter(|(_, deed)| deed == "DropShield");
            assert_eq!(Vec::from_iter(drops.map(|(time, _)| *time)), [dropped]);
            assert_eq!(deeds.last(), Some(&(dropped + 6.0, "Collapse".into())));
        }
    }
}
