//! Generic nodes, and a function whose struct needs another name.

use std::marker::PhantomData;

use bt_core::testing::NodeTest;
use bt_core::{Field, FromValue, Node, plugin};

use super::*;

struct Stunned;
struct Burning;

/// Has it this component?
#[node_executor(condition, category = "Status")]
fn has_component<T>(#[component] found: Option<&T>) -> bool {
    found.is_some()
}

/// Is it stunned?
#[node_executor(manual, alias = "IsDazed")]
type IsStunned = HasComponent<Stunned>;

#[node_executor(manual, name = "OnFire")]
type IsBurning = HasComponent<Burning>;

#[test]
fn each_use_is_a_node_with_its_own_name() {
    let [stunned, burning] = [IsStunned::definition(), IsBurning::definition()];
    let words = [&stunned, &burning].map(|node| node.meta()).map(|meta| {
        [&meta.name, &meta.display_name, &meta.description, &meta.category].map(String::as_str)
    });
    assert_eq!(words[0], ["IsStunned", "Is Stunned", "Is it stunned?", "Status"]);
    assert_eq!(words[1], ["OnFire", "On Fire", "Has it this component?", "Status"]);

    for (name, status) in [("IsDazed", Status::Success), ("OnFire", Status::Failure)] {
        let document = json!({ "root": { "type": name } });
        let tree = load(&mut library(plugin![IsStunned, IsBurning]), document).unwrap();
        assert_eq!(NodeTest::from_tree(&tree).with_component(Stunned).tick(1.0).unwrap(), status);
    }
}

#[node_executor(action)]
async fn repeat_write<T, const TIMES: usize>(
    task: bt_core::Task,
    #[config(default = "out")] to: Out<Vec<T>>,
    #[config(bind)] value: T,
) -> NodeResult<()>
where
    T: Field + FromValue + Into<Value> + Clone,
{
    task.with(|ctx| ctx.set(to, vec![value; TIMES]))
}

#[node_executor(manual)]
type TwoTexts = RepeatWrite<String, 2>;

#[node_executor(action)]
struct Discard<T> {
    #[config(default = 1, min = 1)]
    count: usize,
    items: PhantomData<T>,
}

impl<T: Copy + Send + Sync + 'static> NodeExecutor for Discard<T> {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        ctx.component_mut::<Vec<T>>()?.drain(..self.count);
        Ok(Status::Success)
    }
}

#[node_executor(manual)]
type DiscardBytes = Discard<u8>;

#[test]
fn types_reach_fields_and_structs() {
    let mut test = NodeTest::new::<TwoTexts>(json!({ "value": "a" }));
    test.tick(1.0).unwrap();
    assert_eq!(test.agent.get("out"), Some(vec!["a".to_owned(); 2]));

    let mut test =
        NodeTest::new::<DiscardBytes>(json!({ "count": 2 })).with_component(vec![1_u8, 2, 3]);
    test.tick(1.0).unwrap();
    assert_eq!(test.component::<Vec<u8>>(), &[3]);
}

#[node_data]
struct Aim {
    ticks: u32,
}

#[node_executor(action, manual, struct_name = AimNode)]
fn aim(#[state] aim: &mut Aim) -> Status {
    aim.ticks += 1;
    if aim.ticks < 2 { Status::Running } else { Status::Success }
}

#[test]
fn a_struct_name_leaves_the_name_in_files() {
    let mut agent = agent(plugin![AimNode], json!({ "root": { "type": "Aim" } }));
    assert_eq!([1.0, 1.0].map(|dt| agent.tick(dt, &mut ())), [Status::Running, Status::Success]);
}
