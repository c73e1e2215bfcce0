//! Saves that a game in C restores, with the states of its nodes. `c/game.c` is that game.

use std::ffi::{CStr, c_char, c_int};

use base64::prelude::{BASE64_STANDARD, Engine};
use bt_core::ManagerSnapshot;
use bt_fuzz_c as _;
use serde_json::{Value as Json, json};

use super::Target;
use super::snapshots::{is_near_the_last_frame, with_checksum, without_checksum};
use crate::{mutate, seeds};

pub const TARGET: Target = Target { seeds, mutate: mutate::json, run };

unsafe extern "C" {
    safe fn game_save_after(frames: c_int, is_one_agent: bool) -> *const c_char;
    fn game_resume(data: *const u8, size: usize) -> *const c_char;
}

fn copied(save: *const c_char) -> Option<String> {
    // SAFETY: the game returns NULL, or a string that lasts until its next call.
    (!save.is_null()).then(|| unsafe { CStr::from_ptr(save) }.to_str().unwrap().into())
}

fn seeds() -> Vec<Vec<u8>> {
    let mut saves = seeds::files("bt-c/tests/c", ".save.json");
    for (frames, is_one_agent) in [0, 2, 5].into_iter().flat_map(|n| [(n, false), (n, true)]) {
        saves.extend(copied(game_save_after(frames, is_one_agent)).map(String::into_bytes));
    }
    let bare = |save: &Vec<u8>| {
        let save: Json = serde_json::from_slice(save).unwrap();
        without_checksum(&BASE64_STANDARD.decode(save["data"].as_str().unwrap()).unwrap())
    };
    saves.iter().flat_map(|save| [save.clone(), bare(save)]).collect()
}

fn run(input: &[u8]) -> bool {
    let Some(data) = with_checksum(input) else { return resume(input) };
    let data = BASE64_STANDARD.encode(data);
    let save = |format| seeds::bytes(&json!({ "format": format, "version": 2, "data": data }));
    resume(&save("bt-manager")) || resume(&save("bt-agent"))
}

fn resume(save: &[u8]) -> bool {
    // SAFETY: the pointer and the size are those of one slice.
    let Some(next) = copied(unsafe { game_resume(save.as_ptr(), save.len()) }) else {
        return false;
    };
    if let Err(error) = ManagerSnapshot::from_json(&next) {
        let saved = ManagerSnapshot::from_json(&String::from_utf8_lossy(save));
        assert!(is_near_the_last_frame(&saved), "{error}: {next}");
    }
    true
}
