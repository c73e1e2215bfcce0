//! Makes paths and file operations behave on Windows as they do elsewhere.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

/// On Windows, returns a file's name with forward slashes and without the `\\?\` prefix, so that
/// messages, traces and tree names are the same on every system.
///
/// The prefix goes from long paths too, or a file would not start with its folder. The standard
/// library adds it back where Windows needs it.
pub(crate) fn portable_name(name: String) -> String {
    if cfg!(windows) { from_windows(&name) } else { name }
}

/// Applies [`portable_name`] to a path.
pub(crate) fn portable_path(path: &Path) -> Cow<'_, Path> {
    if cfg!(windows)
        && let Some(name) = path.to_str()
    {
        return Cow::Owned(from_windows(name).into());
    }
    Cow::Borrowed(path)
}

fn from_windows(name: &str) -> String {
    let plain = match name.strip_prefix(r"\\?\") {
        Some(rest) if let Some(share) = rest.strip_prefix(r"UNC\") => &format!("//{share}"),
        Some(rest) if rest.get(1..2) == Some(":") => rest,
        _ => name,
    };
    plain.replace('\\', "/")
}

/// Opens a file for reading. For a folder, Windows would only say that access is denied.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
        .map_err(|error| if path.is_dir() { io::ErrorKind::IsADirectory.into() } else { error })
}

/// Renames a file. On Windows it retries for up to a second while another program, such as a
/// virus scanner, has either file open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for _ in 0..50 {
        match fs::rename(from, to) {
            // ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION
            Err(error) if cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32)) => {
                std::thread::sleep(Duration::from_millis(20));
            }
            result => return result,
        }
    }
    fs::rename(from, to)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_loses_its_prefix_and_its_backslashes() {
        for (path, expected) in [
            (r"ai/orc\main.bt.json", "ai/orc/main.bt.json"),
            (r"\\?\C:\game\ai", "C:/game/ai"),
            (r"\\?\UNC\server\share\ai", "//server/share/ai"),
            (r"\\server\share\ai", "//server/share/ai"),
            (r"\\?\Volume{1}\ai", "//?/Volume{1}/ai"),
        ] {
            assert_eq!(super::from_windows(path), expected);
        }
    }
}
