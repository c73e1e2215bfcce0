//! `bt run --save` and `--resume`.

use std::path::Path;
use std::process::Command;

/// A folder with the golden snapshots' trees, in which `bt run` is run.
struct Game(tempfile::TempDir);

impl Game {
    fn new() -> Game {
        let game = Game(tempfile::tempdir().unwrap());
        let snapshots = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/snapshots");
        for name in ["keeper.bt.json", "rounds.bt.json"] {
            game.write(name, &std::fs::read_to_string(snapshots.join(name)).unwrap());
        }
        game.write("globals.json", r#"{ "alarm": 0 }"#);
        game
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The exit status, the results and the problems.
    fn run(&self, flags: &str) -> (i32, String, String) {
        let always = "run keeper.bt.json --mock-unknown --globals globals.json --dt 0.3 --json";
        let output = Command::new(env!("CARGO_BIN_EXE_bt"))
            .args(always.split(' ').chain(flags.split(' ')))
            .current_dir(self.0.path())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }
}

#[test]
fn a_run_in_three_processes_prints_what_one_does() {
    let game = Game::new();
    let unbroken = game.run("--seed 3 --set alarm=5 --ticks 20").1;
    let parts = [
        "--seed 3 --set alarm=5 --ticks 4 --save s.json",
        "--resume s.json --ticks 7 --save s.json",
        "--resume s.json --ticks 9",
    ];
    assert!(unbroken.lines().count() == 20 && unbroken.contains("alarm 5"), "{unbroken}");
    assert_eq!(parts.map(|flags| game.run(flags).1).concat(), unbroken);
}

#[test]
fn resuming_in_a_changed_tree_says_what_became_of_the_running_nodes() {
    let game = Game::new();
    game.run("--ticks 2 --save s.json");
    game.write("keeper.bt.json", &game.read("keeper.bt.json").replace("Idle", "Wait"));
    let (status, _, problems) = game.run("--resume s.json --ticks 1");
    assert_eq!(status, 0);
    for said in ["`keeper` has changed", r#"Idle "idle" is gone"#, "Timeout starts again"] {
        assert!(problems.contains(said), "{problems}");
    }
}

#[test]
fn a_snapshot_that_cannot_be_read_or_written_fails_the_run_and_is_left_alone() {
    let game = Game::new();
    game.run("--ticks 2 --save s.json");
    let half = game.read("s.json")[..200].to_owned();
    game.write("s.json", &half);
    for (flags, said) in [
        ("--resume s.json --save s.json", "s.json: the snapshot is truncated"),
        ("--resume rounds.bt.json", "this is not a snapshot"),
        ("--resume missing.json", "cannot read the snapshot"),
        ("--ticks 0 --save missing/s.json", "cannot write the snapshot"),
    ] {
        let (status, results, problems) = game.run(flags);
        assert!(status == 1 && results.is_empty() && problems.contains(said), "{problems}");
    }
    assert_eq!(game.read("s.json"), half);
}

#[test]
fn no_run_writes_over_a_file_that_it_reads() {
    let game = Game::new();
    game.run("--ticks 2 --save s.json");
    std::fs::hard_link(game.0.path().join("globals.json"), game.0.path().join("link")).unwrap();
    let files = || {
        ["keeper.bt.json", "rounds.bt.json", "globals.json", "s.json"].map(|name| game.read(name))
    };
    let before = files();
    for (flags, said) in [
        ("--save keeper.bt.json", "--save would overwrite the tree"),
        ("--trace ./keeper.bt.json", "--trace would overwrite the tree"),
        ("--trace rounds.bt.json", "overwrite a tree"),
        ("--save link", "overwrite the globals"),
        ("--resume s.json --trace s.json", "overwrite the snapshot of --resume"),
        ("--save new --trace ./new", "overwrite the file of --save"),
    ] {
        let (status, results, problems) = game.run(&format!("--ticks 2 {flags}"));
        assert!(
            status == 1 && results.is_empty() && problems.contains(said),
            "{flags}: {problems}"
        );
        assert_eq!(files(), before, "{flags}");
    }
    for _ in 0..2 {
        assert_eq!(game.run("--ticks 2 --save s.json --trace t.jsonl").0, 0);
    }
}
