//! Plays a game whose record must be the same on every platform.
//!
//! With no input it writes the record. Given one, it goes on from each save in it.

mod game;
mod golden;
mod nodes;
mod platform;
mod tasks;

use bt_core::ManagerSnapshot;
use game::Game;
use platform::say;

const FRAMES: u32 = 1200;
const FRAMES_BETWEEN_SAVES: u32 = 150;

fn main() {
    match platform::start().as_str() {
        "" => record(),
        record => replay(record),
    }
}

fn record() {
    let mut game = Game::new();
    for frame in 1..=FRAMES {
        say(&game.play(frame));
        if frame % FRAMES_BETWEEN_SAVES == 0 && frame < FRAMES {
            let snapshot = game.crowd.snapshot();
            let bytes = postcard::to_stdvec(&snapshot).unwrap();
            say(&format!("json {frame} {}", snapshot.to_json()));
            say(&format!("postcard {frame} {}", to_hex(&bytes)));
        }
    }
    game.assert_every_node_started();
    golden::play();
    tasks::play();
    platform::assert_missing_files_are_errors(&game.crowd.snapshot());
    platform::assert_the_deepest_tree_fits_the_stack();
}

fn replay(record: &str) {
    let frames: Vec<_> = record.lines().filter(|line| line.starts_with("frame ")).collect();
    let mut saves = 0;
    for line in record.lines() {
        let (saved_at, snapshot) = match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["json", frame, json] => (frame, ManagerSnapshot::from_json(json).unwrap()),
            ["postcard", frame, hex] => (frame, postcard::from_bytes(&from_hex(hex)).unwrap()),
            _ => continue,
        };
        let (saved_at, mut game) = (saved_at.parse::<u32>().unwrap(), Game::restored(&snapshot));
        for frame in saved_at + 1..=saved_at + FRAMES_BETWEEN_SAVES {
            assert_eq!(game.play(frame), frames[frame as usize - 1], "saved at {saved_at}");
        }
        saves += 1;
    }
    assert_eq!(saves, 2 * (FRAMES / FRAMES_BETWEEN_SAVES - 1));
    say(&format!("lockstep: {saves} saves went on as recorded"));
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}
