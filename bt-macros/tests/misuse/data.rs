//! What `#[node_data]` refuses.

use bt_core::prelude::*;

#[node_data(Copy)]
struct WithOptions;

#[node_data]
struct Generic<T>(T);

#[node_data]
fn not_a_type() {}

#[node_data]
enum NoVariants {}

#[node_data]
enum UnknownOnAVariant {
    #[config(min = 1)]
    Walk,
}

#[node_data]
enum SameOptionTwice {
    Walk,
    #[config(alias = "walk")]
    Stroll,
}

#[node_data]
enum TwoDefaults {
    #[default]
    Walk,
    #[default]
    Run,
}

#[node_data]
struct BindInside {
    speed: Bind<f64>,
}

#[node_data]
struct DefaultOutOfRange {
    #[config(default = 11, max = 10)]
    speed: f64,
}

#[node_data]
#[derive(Default)]
struct TwoSourcesOfDefaults {
    #[config(default = 1)]
    speed: f64,
}

#[node_data]
enum DefaultOutOfRangeInAVariant {
    Walk {
        #[config(default = 11, max = 10)]
        speed: f64,
    },
}

fn main() {}
