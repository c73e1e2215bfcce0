//! The editor without a game: `cargo run -p bt-editor --example edit -- FOLDER`.

fn main() -> std::io::Result<()> {
    let folder = std::env::args().nth(1).unwrap_or_else(|| ".".into());
    let editor = bt_editor::Editor::start(folder, &bt_nodes::library())?;
    println!("The editor is at {}", editor.url());
    loop {
        std::thread::park();
    }
}
