//! Two minutes of a villager's life. All its behavior is in `villager.bt.json`, and mocks replace the game.

use std::error::Error;

use bt_core::prelude::*;
use bt_nodes::mock::{Call, Mock};

const TICKS_A_SECOND: u64 = 10;

/// Returns each thing that the villager begins to do, with its time. A wolf is near from 70 s to 75 s.
fn live(seed: u64) -> Result<Vec<(f64, String)>, Box<dyn Error>> {
    let mut library = bt_nodes::library();
    let lasts = |seconds| Mock::action(seconds * TICKS_A_SECOND, Status::Success);
    let goes_on = || Mock::action(1, Status::Running);
    for (name, mock) in [
        ("Eat", lasts(3)),
        ("Sleep", lasts(10)),
        ("Work", lasts(6)),
        ("Stroll", goes_on()),
        ("RunAway", goes_on()),
    ] {
        library.registry_mut().replace(mock.into_definition(name));
    }
    let tree = library.load_str(include_str!("../villager.bt.json"))?;

    let (mut villager, mut diary) = (Agent::new(&tree).with_seed(seed), Vec::new());
    for tick in 0..120 * TICKS_A_SECOND {
        let wolf_is_near = (70..75).contains(&(tick / TICKS_A_SECOND));
        villager.set("threat", wolf_is_near.then_some(Vec2::new(2.0, 3.0)))?;
        villager.tick(1.0 / TICKS_A_SECOND as f64, &mut ());
        let time = tick as f64 / TICKS_A_SECOND as f64;
        for call in villager.drain::<Call>() {
            diary.extend(call.to_string().strip_suffix(":start").map(|name| (time, name.into())));
        }
    }
    Ok(diary)
}

fn main() -> Result<(), Box<dyn Error>> {
    for (time, activity) in live(1)? {
        println!("{time:5.1} s  {activity}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use bt_nodes::scenario::Scenario;

    use super::*;

    #[test]
    fn it_chooses_by_need_and_flees_as_its_scenario_says() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/villager.scenario.json");
        let scenario = Scenario::load_file(path).unwrap();
        let mut player = scenario.start(bt_nodes::library()).unwrap();
        assert!(player.agent().tree().warnings().is_empty());
        scenario.check(&mut player).unwrap();
    }

    #[test]
    fn left_alone_it_does_everything_and_flees_only_from_the_wolf() {
        let diary = live(1).unwrap();
        let activities = BTreeSet::from_iter(diary.iter().map(|(_, activity)| &**activity));
        assert_eq!(activities, ["Eat", "RunAway", "Sleep", "Stroll", "Work"].into());
        let flights = diary.windows(2).filter(|pair| pair[0].1 == "RunAway");
        assert_eq!(Vec::from_iter(flights.map(|pair| (pair[0].0, pair[1].0))), [(70.0, 75.0)]);
    }

    #[test]
    fn its_strolls_last_random_times_that_the_seed_decides() {
        let diary = live(1).unwrap();
        let strolls =
            diary.windows(2).filter(|pair| pair[0].1 == "Stroll" && pair[1].1 != "RunAway");
        let tenths = BTreeSet::from_iter(
            strolls.map(|pair| ((pair[1].0 - pair[0].0) * 10.0).round() as u32),
        );
        assert!(
            tenths.len() > 5 && tenths.iter().all(|time| (10..=52).contains(time)),
            "{tenths:?}"
        );
        assert_eq!(diary, live(1).unwrap());
        assert_ne!(diary, live(2).unwrap());
    }
}
