use bt_core::prelude::*;
use bt_core::{LogLevel, Mention};

/// Writes a message to the game's log.
///
/// Succeeds immediately.
#[node_executor(action, manual, category = "Action")]
pub struct Log {
    /// The message. `{name}` is replaced by the value of that variable, or left as it is if the
    /// variable is unset.
    #[config(default = "")]
    message: Bind<String>,
    /// The severity of the message.
    #[config(default)]
    log_level: LogLevel,
}

impl NodeExecutor for Log {
    type State = ();

    fn execute(&self, ctx: &mut Context, _: &mut ()) -> NodeResult {
        let line = match self.message.literal() {
            Some(message) => fill_in(message, |name| ctx.variable(name)),
            None => fill_in(&ctx.value(&self.message)?, |name| ctx.variable(name)),
        };
        ctx.log(self.log_level, line);
        Ok(Status::Success)
    }

    fn prepare(&mut self, loader: &mut Loader) {
        let span = loader.span_of("message");
        fill_in(self.message.literal().map_or("", String::as_str), |name| {
            loader.mention(Mention::Variable, name, span);
            None
        });
    }
}

fn fill_in(template: &str, mut variable: impl FnMut(&str) -> Option<Value>) -> String {
    let mut line = String::new();
    for piece in template.split_inclusive('}') {
        let placeholder = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
        match placeholder.and_then(|(before, name)| Some((before, variable(name)?))) {
            Some((before, value)) => {
                line += before;
                line += &value.as_str().map_or_else(|| value.to_string(), String::from);
            }
            None => line += piece,
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_set_variables_are_filled_in() {
        let variable = |name: &str| match name {
            "who" => Some("{hp}".into()),
            "hp" => Some(3.0.into()),
            "path" => Some(vec![Value::from("a"), 0.5.into()].into()),
            _ => None,
        };
        assert_eq!(
            fill_in("{who} {{hp}} {path} {other} {", variable),
            r#"{hp} {3} ["a",0.5] {other} {"#
        );
    }
}
