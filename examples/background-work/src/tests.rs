//! Most of these do the thread's jobs themselves, so that they decide when a result arrives.

use std::sync::mpsc::Receiver;

use bt_core::{AgentId, AgentRef};

use super::*;
use crate::pathfinder::Job;

const NODES: [&str; 2] = ["FindPath", "FindRoundTrip"];

struct Game {
    world: World,
    crowd: Manager,
    id: AgentId,
    queue: Receiver<Job>,
}

impl Game {
    /// After its first frame.
    fn new(node: &str) -> Game {
        let ((pathfinder, queue), mut crowd) = (Pathfinder::new(), Manager::new());
        let id = crowd.add(agent(node).unwrap());
        let mut game = Game { world: World { pathfinder }, crowd, id, queue };
        game.frame();
        game
    }

    fn frame(&mut self) -> AgentRef<'_> {
        self.crowd.tick(0.016, &mut self.world);
        self.crowd.get(self.id).unwrap()
    }

    fn jobs(&self) -> Vec<Job> {
        let jobs: Vec<_> = self.queue.try_iter().collect();
        assert!(!jobs.is_empty());
        jobs
    }

    fn move_goal(&mut self, goal: Vec2) {
        self.crowd.get_mut(self.id).unwrap().set("goal", goal).unwrap();
    }
}

#[test]
fn another_thread_finds_the_path() {
    let there = [[0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [2, 0]];
    let there = there.map(|[x, y]| Vec2::new(x.into(), y.into()));
    assert_eq!(path_found_by("FindPath").unwrap().unwrap(), there);
    let round_trip = path_found_by("FindRoundTrip").unwrap().unwrap();
    assert_eq!((&round_trip[..6], &round_trip[11..]), (&there[..], &[Vec2::ZERO][..]));
}

#[test]
fn the_agent_sleeps_until_the_answer_wakes_it() {
    for mut game in NODES.map(Game::new) {
        assert!((0..10).all(|_| game.frame().is_asleep()));
        game.jobs().into_iter().for_each(|job| job.run(MAP));
        assert_eq!(game.frame().status(), Some(Status::Success));
    }
}

#[test]
fn a_halt_cancels_the_search() {
    for mut game in NODES.map(Game::new) {
        let jobs = game.jobs();
        assert!(!jobs.iter().any(Job::is_cancelled));
        game.crowd.get_mut(game.id).unwrap().stop(&mut game.world);
        assert!(jobs.iter().all(Job::is_cancelled));
    }
}

#[test]
fn a_late_answer_never_reaches_a_later_start() {
    for mut game in NODES.map(Game::new) {
        let late = game.jobs();
        game.move_goal(Vec2::new(0.0, 1.0));
        game.frame();
        late.into_iter().for_each(|mut job| job.path = Some(vec![Vec2::new(9.0, 9.0)]));
        assert_eq!(game.frame().status(), Some(Status::Running));
        game.jobs().into_iter().for_each(|job| job.run(MAP));
        assert_eq!(game.frame().get::<Path>("path").unwrap()[0], Vec2::new(0.0, 1.0));
    }
}

#[test]
fn an_answer_that_was_not_read_before_the_halt_is_forgotten() {
    for mut game in NODES.map(Game::new) {
        game.jobs().into_iter().for_each(|job| job.run(MAP));
        game.move_goal(Vec2::new(0.0, 1.0));
        let agent = game.frame();
        assert_eq!((agent.status(), agent.get::<Path>("path")), (Some(Status::Running), None));
    }
}

#[test]
fn the_node_fails_if_the_thread_ends_without_an_answer() {
    for mut game in NODES.map(Game::new) {
        drop(game.jobs());
        assert_eq!(game.frame().status(), Some(Status::Failure));
    }
}
