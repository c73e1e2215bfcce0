//! Rejects names for new files that a teammate on Windows or macOS could not check out.

use std::path::Path;

use bt_core::names::quote;

use crate::refusal::{Answer, Refusal};

/// Checks each part of `name` that does not exist yet under `root`. `renamed` is the file that is
/// getting this name, so it may differ from it in letter case alone.
pub(crate) fn check(root: &Path, name: &str, renamed: Option<&str>) -> Answer<()> {
    let reject = |why| Err(Refusal::new(format!("Cannot use the name {}: {why}.", quote(name))));
    let (mut folder, renamed) = (root.to_path_buf(), renamed.map(|old| root.join(old)));
    for part in name.split('/') {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let alike: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|other| other.to_lowercase() == part.to_lowercase())
            .collect();
        if !alike.iter().any(|other| other == part) {
            if let Some(other) = alike.iter().find(|other| Some(folder.join(other)) != renamed) {
                return reject(format!("{} exists, and differs only in letter case", quote(other)));
            }
            if let Some(why) = problem_on_windows(part) {
                return reject(why);
            }
        }
        folder.push(part);
    }
    Ok(())
}

fn problem_on_windows(part: &str) -> Option<String> {
    let stem = part.split('.').next()?.trim_end();
    let lowercase = stem.to_ascii_lowercase();
    let is_device = matches!(&*lowercase, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
        || matches!(lowercase.as_bytes(), [b'c', b'o', b'm', n] | [b'l', b'p', b't', n] if n.is_ascii_digit());
    if is_device {
        Some(format!("Windows reserves {} for a device", quote(stem)))
    } else if part.ends_with(['.', ' ']) {
        Some("on Windows, a name cannot end in a dot or a space".into())
    } else {
        let forbidden = part.chars().find(|c| r#"<>"|?*"#.contains(*c))?;
        Some(format!("Windows does not allow `{forbidden}` in a name"))
    }
}
