//! The guard with no variables: its nine nodes read and write a component.

use bt_core::Scheduler;
use bt_core::hecs_0_11::{tick_all, tick_scheduled};
use bt_core::prelude::*;

use super::{Action, Guard, Test};
use crate::crowd::load;
use crate::{Case, DT, Subject};

macro_rules! conditions {
    ($($name:ident: $test:ident),+) => {$(
        #[node_executor(condition)]
        fn $name(ctx: &Context) -> bool {
            ctx.component::<Guard>().is_some_and(|guard| guard.test(Test::$test))
        }
    )+};
}

macro_rules! actions {
    ($($name:ident: $action:ident),+) => {$(
        #[node_executor(action)]
        fn $name(ctx: &mut Context) -> NodeResult {
            let is_done = ctx.component_mut::<Guard>()?.act(Action::$action);
            Ok(if is_done { Status::Success } else { Status::Running })
        }
    )+};
}

conditions!(is_hurt: IsHurt, is_close: IsClose, has_ammo: HasAmmo, is_near: IsNear);
actions!(body_flee: Flee, body_shoot: Shoot, body_reload: Reload, body_chase: Chase, body_patrol: Patrol);

/// The same nodes, with the component as a parameter.
mod with_parameters {
    use super::*;

    macro_rules! nodes {
        ($($name:ident: $test:ident),+; $($verb:ident: $action:ident),+) => {
            $(#[node_executor(condition, manual)]
            fn $name(#[component] guard: Option<&Guard>) -> bool {
                guard.is_some_and(|guard| guard.test(Test::$test))
            })+

            $(#[node_executor(action, manual)]
            fn $verb(#[component] guard: &mut Guard) -> Status {
                if guard.act(Action::$action) { Status::Success } else { Status::Running }
            })+
        };
    }

    nodes! {
        is_hurt: IsHurt, is_close: IsClose, has_ammo: HasAmmo, is_near: IsNear;
        body_flee: Flee, body_shoot: Shoot, body_reload: Reload, body_chase: Chase, body_patrol: Patrol
    }

    pub fn tree() -> Tree {
        let mut registry = bt_nodes::registry();
        let nodes = bt_core::plugin![
            IsHurt, IsClose, HasAmmo, IsNear, BodyFlee, BodyShoot, BodyReload, BodyChase,
            BodyPatrol
        ];
        registry.add_plugin(&nodes).expect("the registry has only the built-ins");
        load(&mut Library::new(registry), TREE)
    }
}

const TREE: &str = include_str!("../../trees/guard-components.bt.json");

fn tree() -> Tree {
    load(&mut bt_nodes::library(), TREE)
}

/// A game's own world, in which an entity is an index.
struct Guards(Vec<Guard>);

impl Host for Guards {
    fn component<'w>(&'w self, entity: Entity, request: &mut Request<'w>) {
        if let Some(guard) = self.0.get(entity.to_bits() as usize) {
            request.offer(guard);
        }
    }

    fn component_mut<'w>(&'w mut self, entity: Entity, request: &mut RequestMut<'w>) {
        if let Some(guard) = self.0.get_mut(entity.to_bits() as usize) {
            request.offer(guard);
        }
    }
}

struct OwnWorld {
    manager: Manager,
    guards: Guards,
}

/// In a manager, on a host that has a `Vec`.
pub fn components(case: &Case) -> Box<dyn Subject> {
    in_own_world(tree(), case)
}

/// [`components`] with `#[component]` parameters.
pub fn parameters(case: &Case) -> Box<dyn Subject> {
    in_own_world(with_parameters::tree(), case)
}

fn in_own_world(tree: Tree, case: &Case) -> Box<dyn Subject> {
    let mut manager = Manager::new();
    for index in 0..case.agents as u64 {
        manager.add(Agent::new(&tree).with_entity(Entity::from_bits(index)));
    }
    Box::new(OwnWorld { manager, guards: Guards(super::guards(case).collect()) })
}

impl Subject for OwnWorld {
    fn frame(&mut self) {
        self.manager.tick(DT, &mut self.guards);
    }

    fn checksum(&self) -> u64 {
        self.guards.0.iter().map(|guard| u64::from(guard.acts)).sum()
    }
}

struct HecsWorld(hecs::World, Option<Scheduler>);

/// As components of a hecs world.
pub fn hecs(case: &Case) -> Box<dyn Subject> {
    in_hecs(case, None)
}

/// The same under a scheduler, in which they could sleep.
pub fn hecs_scheduled(case: &Case) -> Box<dyn Subject> {
    in_hecs(case, Some(Scheduler::new()))
}

fn in_hecs(case: &Case, scheduler: Option<Scheduler>) -> Box<dyn Subject> {
    let (tree, mut world) = (tree(), hecs::World::new());
    world.spawn_batch(super::guards(case).map(|guard| (Agent::new(&tree), guard)));
    Box::new(HecsWorld(world, scheduler))
}

impl Subject for HecsWorld {
    fn frame(&mut self) {
        match &mut self.1 {
            Some(scheduler) => tick_scheduled(&mut self.0, scheduler, DT, &mut ()),
            None => tick_all(&mut self.0, DT, &mut ()),
        }
    }

    fn checksum(&self) -> u64 {
        self.0.query::<&Guard>().iter().map(|guard| u64::from(guard.acts)).sum()
    }
}
