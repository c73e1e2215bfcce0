//! Builds the game that the `c` target plays.

fn main() {
    println!("cargo::rerun-if-changed=game.c");
    println!("cargo::rerun-if-changed=../../bt-c/include/bt.h");
    cc::Build::new().file("game.c").include("../../bt-c/include").compile("game");
}
