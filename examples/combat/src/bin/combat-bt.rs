//! The whole `bt` command, with the plugin's nodes inside: `combat-bt schema` exports them.

fn main() -> std::process::ExitCode {
    bt_cli::main(|| {
        let mut library = bt_nodes::library();
        library.registry_mut().add_plugin(&combat::plugin()).expect("its names are its own");
        library
    })
}
