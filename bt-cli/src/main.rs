//! The `bt` command, with the built-in nodes.

fn main() -> std::process::ExitCode {
    bt_cli::main(bt_nodes::library)
}
