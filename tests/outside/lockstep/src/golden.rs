//! Opens the snapshots of each version, and records how each goes on.

use bt_core::document::Declaration;
use bt_core::prelude::*;
use bt_core::{Capture, GlobalsSnapshot, ManagerSnapshot, Snapshot, ValueType};
use bt_nodes::mock::Mock;

use crate::platform::say;

macro_rules! stored {
    ($name:literal, $ending:literal) => {
        include_bytes!(concat!("../../../snapshots/", $name, $ending))
    };
}

macro_rules! in_both_formats {
    ($name:literal as $type:ty) => {
        [
            <$type>::from_json(text(stored!($name, ".v1.json"))).unwrap(),
            postcard::from_bytes(stored!($name, ".v1.postcard")).unwrap(),
            <$type>::from_json(text(stored!($name, ".v2.json"))).unwrap(),
            postcard::from_bytes(stored!($name, ".v2.postcard")).unwrap(),
        ]
    };
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn keeper() -> Tree {
    let mut library = bt_nodes::library();
    library.registry_mut().replace(Mock::service().into_definition("Scan"));
    library.set_globals(Globals::new([Declaration::new("alarm", ValueType::Number)]).unwrap());
    library.load_str(text(stored!("rounds", ".bt.json"))).unwrap();
    library.load_str(text(stored!("keeper", ".bt.json"))).unwrap()
}

/// A restore without changes shows that the trees' fingerprints are the stored ones.
pub fn play() {
    for saved in in_both_formats!("agent" as Snapshot) {
        let mut agent = Agent::new(&keeper());
        assert_eq!(agent.restore(&saved), []);
        for _ in 0..20 {
            let status = agent.tick(0.3, &mut Capture::new(()));
            say(&format!("golden agent {:016x} {status:?}", agent.state_hash()));
        }
    }
    for saved in in_both_formats!("manager" as ManagerSnapshot) {
        let mut crowd = Manager::new();
        assert_eq!(crowd.restore(&saved, [&keeper()]).unwrap(), []);
        for _ in 0..20 {
            crowd.tick(0.3, &mut Capture::new(()));
            say(&format!("golden manager {:016x}", crowd.state_hash()));
        }
    }
    for saved in in_both_formats!("globals" as GlobalsSnapshot) {
        let globals = Agent::new(&keeper()).globals().clone();
        assert_eq!(globals.restore(&saved), []);
        say(&format!("golden globals {:016x}", globals.state_hash()));
    }
}
