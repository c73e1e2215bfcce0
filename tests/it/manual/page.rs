//! Finds the manual's pages, and picks out their parts.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::Value as Json;

pub struct Page {
    /// From the top of the repository.
    pub path: PathBuf,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
    pub json_blocks: Vec<String>,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Page {
    /// The pages at the top of the repository, and every page under `docs`.
    pub fn all() -> Vec<Page> {
        let mut pages = Vec::new();
        let mut paths =
            Vec::from(["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs"].map(PathBuf::from));
        while let Some(path) = paths.pop() {
            if let Ok(entries) = repository().join(&path).read_dir() {
                paths.extend(entries.map(|entry| path.join(entry.unwrap().file_name())));
            } else if path.extension().is_some_and(|ending| ending == "md") {
                pages.push(Page::read(path));
            }
        }
        pages
    }

    pub fn read(path: impl Into<PathBuf>) -> Page {
        let path = path.into();
        let text = std::fs::read_to_string(repository().join(&path)).unwrap();
        Page::parse(path, &text)
    }

    pub fn parse(path: PathBuf, markdown: &str) -> Page {
        let mut page = Page { path, links: vec![], anchors: vec![], json_blocks: vec![] };
        let (mut text, mut is_json) = (String::new(), false);
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    is_json = kind == CodeBlockKind::Fenced("json".into());
                    text.clear();
                }
                Event::Text(more) | Event::Code(more) => text.push_str(&more),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) if is_json => page.json_blocks.push(text.clone()),
                _ => {}
            }
        }
        page
    }

    /// The blocks of JSON that have this key at their top.
    pub fn json_with(&self, key: &str) -> Vec<Json> {
        let parse = |block: &String| {
            serde_json::from_str::<Json>(block)
                .unwrap_or_else(|error| panic!("{}: {error} of\n{block}", self.path.display()))
        };
        self.json_blocks.iter().map(parse).filter(|json| json.get(key).is_some()).collect()
    }
}

/// A heading's anchor, as GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}
