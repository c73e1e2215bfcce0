use bt_core::LogLevel;
use bt_core::prelude::*;

/// Writes a line to the game's log.
#[node_executor(action, manual, category = "Action")]
pub fn log(
    ctx: &mut Context,
    /// The line. `{name}` is replaced by that variable, and left alone while it is unset.
    #[config(default = "", bind)]
    message: &str,
    /// How much it matters.
    #[config(default)]
    log_level: LogLevel,
) {
    ctx.log(log_level, fill_in(message, |name| ctx.variable(name)));
}

fn fill_in(template: &str, variable: impl Fn(&str) -> Option<Value>) -> String {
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
