use std::collections::BTreeMap;

use bt_core::Diagnostic;
use bt_core::names::{self, quote};
use bt_core::prelude::*;

use super::fields::NamedQuery;
use super::{own_body, scene};
use crate::kit::Callbacks;
use crate::query::{Item, Query, QueryError, QueryWorld};
use crate::{Kit, Place, Scene};

/// Runs an environment query, and writes the point or the entity that it selects.
///
/// Succeeds if an item passes the query's tests. Fails and unsets `result` if none does, or if a
/// variable that the query needs is unset or refers to a dead or despawned entity. Never returns
/// running.
#[node_executor(action, category = "Senses", chance, manual)]
pub(super) struct RunQuery {
    /// The query's name.
    query: NamedQuery,
    /// The variable that receives the result.
    result: Out<Value>,
    /// Maps the query's variables to the tree's. Any other variable has the same name in both.
    #[config(default)]
    remap: BTreeMap<String, Key<Value>>,
    /// Sets the query's variables to literals.
    #[config(default)]
    args: BTreeMap<String, Value>,
    #[config(skip)]
    game: Callbacks,
}

impl NodeExecutor for RunQuery {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let Some(answer) = self.ask(ctx)? else {
            ctx.unset(self.result)?;
            return Ok(Status::Failure);
        };
        ctx.set(self.result, answer)?;
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        self.game = Callbacks::of(loader);
        if let Some(kit) = loader.resource::<Kit>()
            && let Err(error) = Query::resolve_tag(&mut self.query.0, kit.tags())
        {
            loader.report(loader.span_of("query"), error);
        }
        let query = &self.query.0;
        let remapped = self.remap.keys().map(|name| ("remap", name));
        for (field, name) in remapped.chain(self.args.keys().map(|name| ("args", name))) {
            let error = if !query.variables().any(|read| read == name) {
                let message =
                    format!("the query {} has no variable {}", quote(query.name()), quote(name));
                Diagnostic::error("unknown-field", message)
                    .with_help("remove it")
                    .with_optional_help(names::suggest(name, query.variables()))
            } else if field == "args" && self.remap.contains_key(name) {
                let message = format!("{} is in both `remap` and `args`", quote(name));
                Diagnostic::error("remap-and-arg", message).with_help("remove it from one of them")
            } else {
                continue;
            };
            loader.report(loader.span_of(field), error);
        }
    }
}

impl RunQuery {
    fn ask(&self, ctx: &Context) -> NodeResult<Option<Value>> {
        // A missing body is a fault. The query would treat it as a dead querier, and just fail.
        own_body(ctx)?;
        let query = &self.query.0;
        let run = match query.run(&Asker { node: self, ctx, scene: &*scene(ctx)? }) {
            Ok(run) => run,
            Err(QueryError::Absent { .. }) => return Ok(None),
            Err(error) => {
                return Err(NodeError::new(format_args!(
                    "in the query {}: {error}",
                    quote(query.name())
                )));
            }
        };
        if let Some(tracer) = &self.game.tracer {
            tracer(ctx, &run);
        }
        let answer = |item: &Item| item.entity().map_or(item.position().into(), Value::from);
        Ok(run.pick(ctx.rng().unit()).map(answer))
    }
}

struct Asker<'a, 'c> {
    node: &'a RunQuery,
    ctx: &'a Context<'c>,
    scene: &'a Scene,
}

impl QueryWorld for Asker<'_, '_> {
    fn scene(&self) -> &Scene {
        self.scene
    }

    fn querier(&self) -> Entity {
        self.ctx.entity()
    }

    fn variable(&self, name: &str) -> Option<Value> {
        match self.node.remap.get(name) {
            Some(key) => self.ctx.get(*key).ok()?,
            None => self.node.args.get(name).cloned().or_else(|| self.ctx.variable(name)),
        }
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.node.game.is_clear(self.ctx, from, to)
    }

    fn context(&self, name: &str) -> Vec<Place> {
        self.node.game.contexts.get(name).map_or_else(Vec::new, |places| places(self.ctx))
    }

    fn measure(&self, test: &str, item: &Item) -> Option<f64> {
        self.node.game.tests.get(test)?(self.ctx, item)
    }
}
