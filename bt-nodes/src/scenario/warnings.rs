//! Finds misspelled names, which can make a scenario pass without testing anything.

use std::collections::BTreeSet;

use bt_core::json::Member;
use bt_core::names::{self, quote};
use bt_core::{Agent, Diagnostic, Diagnostics};

use super::Scenario;
use super::node_names::has_dynamic_subtree;

impl Scenario {
    /// Returns the variables that the mocks read or write.
    #[doc(hidden)]
    pub fn mocked_variables(&self) -> impl Iterator<Item = &str> {
        self.mocks.iter().flat_map(|(_, mock)| mock.variables())
    }

    /// Returns a warning for each mock and variable that the scenario names but the tree does not
    /// use. `agent` must come from [`Scenario::start`].
    ///
    /// There are no warnings if the scenario reloads or the tree has a dynamic subtree, because
    /// another tree may use those names.
    pub fn warnings(&self, agent: &Agent) -> Diagnostics {
        let (tree, globals) = (agent.tree(), agent.globals());
        let mut warnings = Diagnostics::new();
        if has_dynamic_subtree(tree) || self.steps.iter().any(|step| step.reload.is_some()) {
            return warnings;
        }
        let mut warn = |member: &Member, code, message: String, help| {
            let warning = Diagnostic::warning(code, message).with_optional_help(help);
            warnings.push(warning.at(&self.source, member.key_span));
        };

        let types: BTreeSet<&str> = tree
            .nodes()
            .flat_map(|node| [Some(&*node.meta().name), node.target()])
            .flatten()
            .collect();
        for (member, _) in self.mocks.iter().filter(|(member, _)| !types.contains(&*member.key)) {
            let message = format!("the tree has no node for the mock {}", quote(&member.key));
            warn(
                member,
                "unused-mock",
                message,
                names::suggest(&member.key, types.iter().copied()),
            );
        }

        let known: BTreeSet<&str> = self
            .mocked_variables()
            .chain(globals.declarations().iter().map(|global| &*global.name))
            .chain(tree.variable_names())
            .collect();
        let mut told = BTreeSet::new();
        for step in &self.steps {
            // Any other expected value of a misspelled name fails by itself.
            let unset = step.expect.blackboard.iter().filter(|member| member.value.is_null());
            for member in step.set.iter().chain(unset) {
                let name = &*member.key;
                if !known.contains(&*names::normalize(name)) && told.insert(name) {
                    let message = format!("the tree has no variable {}", quote(name));
                    let help = names::suggest(name, known.iter().copied())
                        .unwrap_or_else(|| "if a node reads it by name, declare it".into());
                    warn(member, "unused-variable", message, Some(help));
                }
            }
        }
        warnings
    }
}
