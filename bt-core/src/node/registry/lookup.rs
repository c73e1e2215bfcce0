//! Looks up node types by the names that files use.

use super::Registry;
use super::node_set::{NodeSet, spellings};
use crate::base::names::{self, quote};
use crate::format::meta::NodeKind;
use crate::{Diagnostic, NodeDefinition};

const UNLINKED: &str = "The linker drops a crate that nothing refers to: write `use its_name as _;`, or call `Registry::add_plugin`";

impl Registry {
    /// Returns the sets to search for a name, and the name without its prefix.
    fn sets_for<'n>(&self, name: &'n str) -> ([Option<&NodeSet>; 2], &'n str) {
        match name.trim().split_once(':') {
            Some(("bt", name)) => ([None, Some(&self.built_in)], name),
            Some(("game", name)) => ([Some(&self.game), None], name),
            _ => ([Some(&self.game), Some(&self.built_in)], name),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<&NodeDefinition> {
        let (sets, name) = self.sets_for(name);
        let sets = sets.into_iter().flatten();
        let by_name = |name: &str| sets.clone().find_map(|set| set.nodes().get(name));
        by_name(name).or_else(|| {
            let all = sets.clone().flat_map(|set| set.nodes().values());
            by_name(names::find(
                name,
                all.flat_map(|node| spellings(node).map(|spelling| (spelling, &node.meta.name))),
            )?)
        })
    }

    /// Finds the target of a node such as ExecuteAction: a closure, or else a node type of that
    /// kind.
    pub(crate) fn find_named(&self, name: &str, kind: NodeKind) -> Option<&NodeDefinition> {
        let fits = |found: &&NodeDefinition| found.meta.kind == kind && found.build.is_some();
        self.closures.get(&(kind, name.into())).or_else(|| self.find(name).filter(fits))
    }

    pub(crate) fn stand_in_for(&self, name: &str, kind: NodeKind) -> Option<NodeDefinition> {
        let mut definition = self.stand_in.as_ref()?(self.sets_for(name).1, kind);
        std::sync::Arc::make_mut(&mut definition.meta).is_stand_in = true;
        Some(definition)
    }

    pub(crate) fn unknown_node(&self, name: &str) -> Diagnostic {
        let (sets, name) = self.sets_for(name);
        let known = sets.into_iter().flatten().flat_map(|set| set.nodes().keys());
        let advice = || match &self.unknown_node_help {
            Some(help) => help.to_string(),
            None if self.game.nodes().is_empty() => {
                format!("none of the game's nodes is registered. {UNLINKED}")
            }
            None => format!(
                "a game's node needs `#[node_executor]`, and `Registry::add` if it is `manual`. {UNLINKED}"
            ),
        };
        let help = match (self.find(&format!("bt:{name}")), sets[1]) {
            // The name has a `game:` prefix, which importers add.
            (Some(built_in), None) => format!(
                "here it means the game's node; for the built-in, write {}. Otherwise, {}",
                quote(&format!("bt:{}", built_in.meta.name)),
                advice()
            ),
            _ => names::nearest(name, known.map(String::as_str))
                .map_or_else(advice, |near| format!("did you mean {}?", quote(near))),
        };
        Diagnostic::error("unknown-node", format!("there is no node type {}", quote(name)))
            .with_help(help)
    }

    pub(crate) fn unknown_named(&self, name: &str, kind: NodeKind) -> Diagnostic {
        let all = self.closures.values().chain(self.game.nodes().values());
        let known = all.filter(|node| node.meta.kind == kind).map(|node| node.meta.name.as_str());
        let help = names::suggest(name, known)
            .unwrap_or_else(|| "the game must register it before it loads the tree".into());
        let message = format!("no {} named {} is registered", kind.name(), quote(name));
        Diagnostic::warning("unknown-closure", message).with_help(help)
    }
}
