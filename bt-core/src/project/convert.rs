//! Converts an imported tree to a native tree with the same behavior.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::base::diagnostic::{Source, Span};
use crate::base::json::{Json, JsonKind, Member};
use crate::base::names::{self, fold, normalize, quote};
use crate::format::document::imported::{ImportedFields, field_of};
use crate::format::document::linked::Copies;
use crate::format::document::{Document, Format, NodeSpec, TreeFile};
use crate::format::meta::{FieldType, NodeMeta};
use crate::{Diagnostic, Diagnostics, Library, ValueType};

impl TreeFile {
    /// Converts the tree at `index` to a native tree that behaves the same in `library`. Save the
    /// result with [`Document::to_json`].
    ///
    /// Also returns a warning for everything that the conversion drops. Other trees of the file
    /// that this tree uses are copied into it. Nodes need not be registered, but JSON that an
    /// editor saved as text is parsed only for registered nodes.
    ///
    /// # Errors
    /// Returns the file's diagnostics if it has errors. Also fails if there is no tree at `index`,
    /// if the tree includes itself, or if the copies exceed the library's limits.
    pub fn to_native(
        &self,
        index: usize,
        library: &Library,
    ) -> Result<(Document, Diagnostics), Diagnostics> {
        if self.diagnostics.has_errors() {
            return Err(self.diagnostics.clone());
        }
        let Some(original) = self.documents.get(index) else {
            return Err(Diagnostic::error("unknown-tree", "the file has no such tree").into());
        };
        let mut conversion = Conversion::new(self, original, library);
        conversion.report.merge(&self.diagnostics);
        conversion.report.merge(&self.left_out);
        conversion.native.root = conversion.tree(index, 1)?;
        conversion.report_the_rest(original);
        conversion.report.sort();
        Ok((conversion.native, conversion.report))
    }
}

struct Conversion<'a> {
    file: &'a TreeFile,
    library: &'a Library,
    source: Arc<Source>,
    is_imported: bool,
    native: Document,
    report: Diagnostics,
    /// The trees of a project, by id.
    by_id: HashMap<&'a str, usize>,
    /// The folded names of the game's nodes. Each will hide a built-in of its name.
    game_types: HashSet<String>,
    variables: HashMap<String, ValueType>,
    /// The trees that are being copied, outermost first, and all that have been copied.
    open: Vec<usize>,
    used: HashSet<usize>,
    /// The names in the `args` of the enclosing SubTree nodes.
    args: Vec<&'a str>,
    /// Each id in use, and how many nodes have requested it.
    id_uses: HashMap<String, usize>,
    copies: Copies,
}

impl<'a> Conversion<'a> {
    fn new(file: &'a TreeFile, original: &Document, library: &'a Library) -> Self {
        let mut game_types = HashSet::new();
        let mut to_visit: Vec<_> = file.documents.iter().flat_map(|tree| &tree.root).collect();
        while let Some(node) = to_visit.pop() {
            game_types.extend(node.type_name.strip_prefix("game:").map(fold));
            to_visit.extend(&node.children);
        }
        Conversion {
            file,
            library,
            source: original.source.clone().unwrap_or_else(|| Source::new("<tree>", "")),
            is_imported: original.format != Format::Native,
            native: Document {
                name: original.name.clone(),
                description: original.description.clone(),
                schema: original.schema.clone(),
                editor: original.editor.clone(),
                source: original.source.clone(),
                ..Document::default()
            },
            report: Diagnostics::new(),
            by_id: trees_by_id(file),
            game_types,
            variables: HashMap::new(),
            open: Vec::new(),
            used: HashSet::new(),
            args: Vec::new(),
            id_uses: HashMap::new(),
            copies: Copies::default(),
        }
    }

    fn tree(&mut self, index: usize, depth: usize) -> Result<Option<NodeSpec>, Diagnostic> {
        let tree = &self.file.documents[index];
        for variable in
            tree.blackboard.iter().filter(|variable| !self.args.contains(&&*variable.name))
        {
            if !self.variables.contains_key(&variable.name) {
                self.variables.insert(variable.name.clone(), variable.value_type);
                self.native.blackboard.push(variable.clone());
            }
        }
        self.used.insert(index);
        self.open.push(index);
        let root = tree.root.as_ref().map(|root| self.node(root, depth)).transpose();
        self.open.pop();
        root
    }

    fn node(&mut self, node: &'a NodeSpec, depth: usize) -> Result<NodeSpec, Diagnostic> {
        let mut native = self.without_children(node, depth)?;
        let literal = |field| node.config.iter().find(|member| member.key == field);
        let callee = literal("treeAssetId").filter(|_| node.type_name == "bt:SubTree");
        let Some(&callee) = callee.and_then(|id| self.by_id.get(id.value.as_str()?)) else {
            for child in &node.children {
                native.children.push(self.node(child, depth + 1)?);
            }
            return Ok(native);
        };
        if self.open.contains(&callee) {
            let error = Diagnostic::error("subtree-cycle", "the tree includes itself");
            let error = error.with_help("to repeat something, use a Repeater");
            return Err(error.at(&self.source, node.spans.type_name));
        }
        let outer_args = self.args.len();
        for arg in literal("args").and_then(|args| args.value.as_object()).unwrap_or_default() {
            let message =
                format!("the subtree is copied into this tree without its arg {}", quote(&arg.key));
            self.not_kept(
                arg.key_span,
                message,
                "to keep it, convert the subtree with `--tree` and use a SubTree node",
            );
            self.args.push(&arg.key);
        }
        native.type_name = self.plainest("bt:Root");
        native.config.clear();
        native.children.extend(self.tree(callee, depth + 1)?);
        self.args.truncate(outer_args);
        Ok(native)
    }

    #[inline(never)]
    fn without_children(
        &mut self,
        node: &'a NodeSpec,
        depth: usize,
    ) -> Result<NodeSpec, Diagnostic> {
        let limits = self.library.limits();
        let copied = if self.open.len() > 1 { self.copies.add(node, limits) } else { Ok(()) };
        copied
            .and(limits.check_nodes(0, depth))
            .map_err(|error| error.at(&self.source, node.spans.type_name))?;
        let id = node.id.clone().map(|id| if self.is_imported { self.unique(id) } else { id });
        let (config, bindings) = self.fields(node);
        Ok(NodeSpec {
            type_name: self.plainest(&node.type_name),
            id,
            name: node.name.clone(),
            description: node.description.clone(),
            config,
            bindings,
            children: Vec::new(),
            editor: node.editor.clone(),
            ..*node
        })
    }

    /// Returns an unused id. Ids repeat across a project's trees, and a generated id may collide
    /// with a real one.
    fn unique(&mut self, mut id: String) -> String {
        loop {
            let uses = self.id_uses.entry(id.clone()).or_default();
            *uses += 1;
            if *uses == 1 {
                return id;
            }
            id = format!("{id}@{uses}");
        }
    }

    /// Returns the registered spelling of a type, with `bt:` or `game:` only if that changes its
    /// meaning.
    fn plainest(&self, type_name: &str) -> String {
        let registry = self.library.registry();
        let prefix =
            ["bt:", "game:"].into_iter().find(|prefix| type_name.starts_with(prefix)).unwrap_or("");
        let meta = registry.get(type_name);
        let name = meta.map_or(&type_name[prefix.len()..], |meta| &meta.name);
        let means_the_same = registry.get(name).map(std::ptr::from_ref)
            == meta.map(std::ptr::from_ref)
            && !(prefix == "bt:" && self.game_types.contains(&fold(name)));
        if means_the_same { name.into() } else { format!("{prefix}{name}") }
    }

    fn fields(&mut self, node: &NodeSpec) -> (Vec<Member>, Vec<Member>) {
        let meta = self.library.registry().get(&node.type_name).filter(|meta| !meta.any_config);
        let (config, bindings) = match meta {
            Some(meta) if self.is_imported => {
                let fields = ImportedFields::read(
                    node,
                    meta,
                    |name| self.type_of(name),
                    self.library.limits(),
                );
                (fields.config, fields.bindings)
            }
            _ => (node.config.clone(), node.bindings.clone()),
        };
        let Some(meta) = meta else {
            self.report_text_boxes(node);
            return (config, bindings);
        };
        let mut config = self.known_fields(config, meta);
        for member in &mut config {
            if let Some(clean) =
                meta.field(&member.key).and_then(|field| clean(&member.value, &field.field_type))
            {
                member.value = clean.at(member.value.span);
            }
        }
        (config, self.known_fields(bindings, meta))
    }

    /// An unknown field is a warning in an imported file, and would be an error in a native one.
    fn known_fields(&mut self, mut members: Vec<Member>, meta: &NodeMeta) -> Vec<Member> {
        let mut seen = HashSet::new();
        members.retain_mut(|member| match field_of(member, meta) {
            Some(field) => {
                if seen.insert(&field.name) {
                    member.key.clone_from(&field.name);
                }
                true
            }
            None if self.is_imported => {
                let message = format!(
                    "{} has no field {}, so it is left out",
                    quote(&meta.name),
                    quote(&member.key)
                );
                let help = names::suggest(
                    &member.key,
                    meta.fields.iter().map(|field| field.name.as_str()),
                );
                self.not_kept(
                    member.key_span,
                    message,
                    help.as_deref().unwrap_or("it had no effect"),
                );
                false
            }
            None => true,
        });
        members
    }

    fn type_of(&self, name: &str) -> ValueType {
        let name = normalize(name);
        let globals = self.library.globals().declarations();
        let global =
            || globals.iter().find(|global| global.name == name).map(|global| global.value_type);
        self.variables.get(&*name).copied().or_else(global).unwrap_or_default()
    }

    fn report_text_boxes(&mut self, node: &NodeSpec) {
        let (limits, is_imported) = (self.library.limits(), self.is_imported);
        let holds_json = |member: &&Member| {
            is_imported && member.value.parse_text(limits).is_some_and(|json| json.depth() > 0)
        };
        for member in node.config.iter().filter(holds_json) {
            let message =
                format!("{} stays text, since its node's fields are not known", quote(&member.key));
            self.not_kept(member.value.span, message, "pass the game's manifest with `--nodes`");
        }
    }

    fn report_the_rest(&mut self, original: &Document) {
        for index in 0..self.file.documents.len() {
            if !self.used.contains(&index) {
                let name = self.file.documents[index].name.as_deref().unwrap_or_default();
                let message = format!("the file's tree {} is left out", quote(name));
                self.not_kept(Span::NONE, message, "convert it with `--tree`");
            }
        }
        for alias in original.aliases.iter().filter(|_| original.format != Format::Behavior3) {
            let message = format!("a SubTree will no longer find this tree as {}", quote(alias));
            self.not_kept(Span::NONE, message, "use its name or its path");
        }
        if let Some(comment) = Json::first_comment(&self.source) {
            self.not_kept(
                comment,
                "comments are left out".into(),
                "move them into a `description`",
            );
        }
    }

    fn not_kept(&mut self, span: Span, message: String, help: &str) {
        self.report
            .push(Diagnostic::warning("not-kept", message).with_help(help).at(&self.source, span));
    }
}

/// As when loading, an id refers to the first tree that has it as its id or its name.
fn trees_by_id(file: &TreeFile) -> HashMap<&str, usize> {
    let mut first_called = HashMap::new();
    for (index, tree) in file.documents.iter().enumerate() {
        for name in tree.name.iter().chain(&tree.aliases) {
            first_called.entry(normalize(name)).or_insert(index);
        }
    }
    let trees = file.documents.iter().filter(|tree| tree.format == Format::Behavior3);
    let ids = trees.filter_map(|tree| tree.aliases.first());
    ids.map(|id| (id.as_str(), first_called[&normalize(id)])).collect()
}

/// Converts a loosely typed number, boolean or option to the form that the JSON Schema requires.
fn clean(json: &Json, field_type: &FieldType) -> Option<Json> {
    let JsonKind::Text(text) = &json.kind else { return None };
    match field_type {
        FieldType::Optional { item } => clean(json, item),
        FieldType::Number | FieldType::Integer => json.to_number().map(Json::from),
        FieldType::Boolean => json.to_bool().map(Json::from),
        FieldType::Options { options } => {
            names::find(text, options.iter().map(|option| (&*option.name, &*option.name)))
                .map(Json::from)
        }
        _ => None,
    }
}
