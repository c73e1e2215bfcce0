use bt_core::Diagnostic;
use bt_core::prelude::*;

/// The children of a composite in which each position has a meaning. A disabled child keeps its
/// position, and fails.
#[derive(Default)]
pub struct Places {
    /// By place: the child's index, unless it is disabled.
    indexes: Box<[Option<usize>]>,
}

impl Places {
    /// Reports an error unless the node has `min` children or, with an `optional` one, one more.
    /// `roles` says what they are. With no children the node is unfinished, which is only a warning.
    pub fn load(loader: &mut Loader, min: usize, optional: bool, roles: &str) -> Places {
        let indexes: Box<[_]> =
            loader.listed_children().iter().map(|child| child.index()).collect();
        let (count, max) = (indexes.len(), min + usize::from(optional));
        if count > 0 && !(min..=max).contains(&count) {
            let wanted = if optional { format!("{min} or {max}") } else { min.to_string() };
            let message = format!("this node takes {wanted} children, but has {count}");
            let error = Diagnostic::error("wrong-child-count", message);
            loader.report(Default::default(), error.with_help(format!("give it {roles}")));
        }
        Places { indexes }
    }

    pub fn index(&self, place: usize) -> Option<usize> {
        *self.indexes.get(place)?
    }

    /// Ticks the child at a place. Fails if there is none.
    pub fn tick(&self, ctx: &mut Context, place: usize) -> Status {
        self.index(place).map_or(Status::Failure, |child| ctx.tick_child(child))
    }

    /// Ticks the child at a place, after halting the child `running` if that is another.
    pub fn switch_to(&self, ctx: &mut Context, place: usize, running: Option<usize>) -> Status {
        if let Some(other) = running.filter(|running| self.index(place) != Some(*running)) {
            ctx.halt_child(other);
        }
        self.tick(ctx, place)
    }
}
