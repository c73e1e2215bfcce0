//! Generic nodes and their names.

use bt_core::prelude::*;

#[node_executor(condition)]
fn has<T>(#[component] found: Option<&T>) -> bool {
    found.is_some()
}

#[node_executor(action)]
fn over_a_lifetime<'a>(_name: &'a str) {}

#[node_executor(action, name = "One")]
fn one_name_for_all<T>(#[component] _found: &T) {}

#[node_executor]
type HasNoCascade = OneNameForAll<u8>;

#[node_executor(condition)]
type WithAKind = Has<u8>;

#[node_executor]
type StillGeneric<T> = Has<Vec<T>>;

#[node_executor]
type NoNode = Vec<u8>;

#[node_executor(action)]
fn count<T: bt_core::Field + Clone>(#[config(min = 1)] _amount: T) {}

#[node_executor]
type CountText = Count<String>;

fn main() {
    bt_core::plugin![Has<u8>];
}
