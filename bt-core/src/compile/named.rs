//! Nodes such as ExecuteAction, which run the closure or node that they name.

use super::{Built, Compiler};
use crate::format::meta::NodeKind;
use crate::node::SettingKind;
use crate::vm::Code;
use crate::{Condition, Context, NodeError, NodeExecutor, NodeResult, Setting, Text};

/// Replaces a closure that is not registered, and faults when it runs.
struct Missing(String);

impl NodeExecutor for Missing {
    type State = ();

    fn execute(&self, _: &mut Context, _: &mut ()) -> NodeResult {
        Err(NodeError::new(&self.0))
    }
}

impl Condition for Missing {
    fn check(&self, _: &Context) -> NodeResult<bool> {
        Err(NodeError::new(&self.0))
    }
}

impl Compiler<'_> {
    pub(super) fn build_named(&mut self, node: u32, config: &Setting) -> Option<Built> {
        let ((_, name_setting), passed_on) = config.members().split_first()?;
        let name: Text = name_setting.to_value().to()?;
        self.expanded.nodes[node as usize].target = Some(name.clone());
        let kind = match self.expanded.nodes[node as usize].meta.kind {
            NodeKind::Decorator => NodeKind::Service,
            kind => kind,
        };
        let registry = &self.environment.registry;
        let Some(target) = registry
            .find_named(&name, kind)
            .cloned()
            .or_else(|| registry.stand_in_for(&name, kind))
        else {
            let warning = registry.unknown_named(&name, kind);
            let missing = Missing(warning.message().into());
            self.report(node, name_setting.span, warning);
            return Some(Built::of(match kind {
                NodeKind::Condition => Code::condition(missing, None),
                _ => Code::executor(missing, false),
            }));
        };
        let mut target_config = self.check_config(node, &target.meta, false)?;
        if let SettingKind::Members(fields) = &mut target_config.kind {
            // A field is looked up from the front, so these win over the target's defaults.
            fields.splice(0..0, passed_on.iter().cloned());
        }
        self.build_code(node, &target, &target_config, true)
    }
}
