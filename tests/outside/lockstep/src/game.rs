//! A crowd, and what happens to it in each frame.

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::trace::Profiler;
use bt_core::{Capture, Event, ManagerSnapshot, Rng, ValueType};

const TREES: [&str; 3] = [
    include_str!("../trees/forage.bt.json"),
    include_str!("../trees/patrol.bt.json"),
    include_str!("../trees/ranger.bt.json"),
];

pub struct Game {
    pub crowd: Manager,
    library: Library,
    /// Kept here, since a library keeps only the trees that are in use.
    _trees: [Tree; 3],
}

impl Game {
    pub fn new() -> Game {
        let mut game = Game::empty();
        (0..12).for_each(|seed| game.spawn(seed));
        game.crowd.set_frame_cap(Some(10));
        let first = game.crowd.iter().next().unwrap().id();
        game.crowd.get_mut(first).unwrap().update(|agent| agent.set_tracer(Profiler::new()));
        game
    }

    pub fn restored(snapshot: &ManagerSnapshot) -> Game {
        let mut game = Game::empty();
        assert_eq!(game.crowd.restore(snapshot, game.library.trees()).unwrap(), []);
        game
    }

    fn empty() -> Game {
        let mut library = bt_nodes::library();
        library.registry_mut().add::<crate::nodes::Gauge>().unwrap();
        library.set_globals(Globals::new([Declaration::new("alarm", ValueType::Number)]).unwrap());
        let trees = TREES.map(|text| library.load_str(text).unwrap_or_else(|why| panic!("{why}")));
        Game { crowd: Manager::new(), library, _trees: trees }
    }

    fn spawn(&mut self, seed: u64) {
        let agent = Agent::new(self.library.tree("ranger").unwrap());
        let id = self.crowd.add(agent.with_seed(seed).with_entity(Entity::from_bits(!seed)));
        self.crowd.get_mut(id).unwrap().set_period(1 + seed as u32 % 3);
    }

    /// Returns the frame's line of the record.
    pub fn play(&mut self, frame: u32) -> String {
        let (fate, mut host) = (Rng::new(frame.into()), Capture::new(()));
        let ids: Vec<_> = self.crowd.iter().map(|agent| agent.id()).collect();
        let mut chosen = self.crowd.get_mut(ids[fate.index(ids.len())]).unwrap();
        match fate.index(8) {
            0 | 1 => chosen.send("knock", Entity::from_bits(fate.bits())),
            2 => chosen.set("threat", Vec2::new(fate.deviation(9.0), fate.unit())).unwrap(),
            3 | 4 => chosen.unset("threat"),
            5 => chosen.set("no node reads this", fate.unit().to_string()).unwrap(),
            _ => {}
        }
        if frame.is_multiple_of(97) {
            self.crowd.remove(ids[1 + fate.index(ids.len() - 1)], &mut host);
            self.spawn(frame.into());
        }
        self.crowd.tick(fate.between(0.0001, 0.3), &mut host);
        assert!(host.faults.is_empty(), "{}", host.faults[0]);
        let log: Vec<_> = host.log.iter().map(|line| line.message()).collect();
        let events: Vec<_> = self.crowd.drain::<Event>().map(|(id, _)| id.to_bits()).collect();
        format!("frame {frame} {:016x} {log:?} {events:?}", self.crowd.state_hash())
    }

    /// A node that never ran would prove nothing. This also has the profiler work without a clock.
    pub fn assert_every_node_started(&self) {
        let first = self.crowd.iter().next().unwrap();
        let profiler = first.tracer::<Profiler>().unwrap();
        let idle = profiler.costs().filter(|(_, cost)| cost.starts == 0);
        assert_eq!(idle.map(|(node, _)| node.path()).collect::<Vec<_>>(), [""; 0], "{profiler}");
        assert!(profiler.costs().any(|(node, _)| node.tree().name() == "forage"));
    }
}
