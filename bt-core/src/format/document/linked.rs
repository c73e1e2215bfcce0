//! Builds a tree from a flat table of nodes that refer to their children by id, as editors save
//! them.

use std::borrow::Cow;
use std::collections::HashMap;

use super::NodeSpec;
use crate::base::diagnostic::{Severity, Span};
use crate::base::json::{Json, JsonKind, Member, Reader};
use crate::base::names::quote;
use crate::{Diagnostic, Diagnostics, Limits};

/// Reads an id, which some tools write as a number.
pub(super) fn id_of(json: &Json) -> Option<Cow<'_, str>> {
    match &json.kind {
        JsonKind::Text(text) if !text.is_empty() => Some(text.into()),
        JsonKind::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// Returns the text under `key`, unless it is absent or empty.
pub(super) fn text_of<'j>(json: &'j Json, key: &str) -> Option<&'j str> {
    json.filled(key)?.as_str()
}

/// One node of the table.
pub(super) struct Row<'j> {
    pub id: Cow<'j, str>,
    pub id_span: Span,
    pub json: &'j Json,
    /// Its label in messages.
    pub label: String,
    /// False for an item that only exists in the editor, such as a variable's box.
    pub runs: bool,
}

/// The total size of the copies of nodes with several parents, across all the trees of one file.
#[derive(Default)]
pub(crate) struct Copies {
    nodes: usize,
    bytes: usize,
}

impl Copies {
    /// Counts one more copy of a node, without its children. Fails if that exceeds a limit.
    pub fn add(&mut self, node: &NodeSpec, limits: &Limits) -> Result<(), Diagnostic> {
        let texts = [&node.id, &node.name, &node.description].into_iter().flatten();
        let fields = node.config.iter().chain(&node.bindings).map(Member::weight);
        self.nodes += 1;
        self.bytes += node.type_name.len() + texts.map(String::len).chain(fields).sum::<usize>();
        if self.bytes > limits.file_bytes {
            let message = format!(
                "the copies of nodes with several parents are larger than the limit of {} bytes",
                limits.file_bytes
            );
            let help = "use these nodes in fewer places, or raise `Limits::file_bytes`";
            return Err(Diagnostic::error("file-too-large", message).with_help(help));
        }
        limits.check_nodes(self.nodes, 0)
    }
}

pub(super) struct Table<'j> {
    rows: Vec<Row<'j>>,
    by_id: HashMap<Cow<'j, str>, usize>,
}

impl<'j> Table<'j> {
    pub fn new(rows: Vec<Row<'j>>, reader: &mut Reader) -> Self {
        let mut by_id = HashMap::with_capacity(rows.len());
        for (index, row) in rows.iter().enumerate() {
            if *by_id.entry(row.id.clone()).or_insert(index) != index {
                let message = format!("two nodes have the id {}", quote(&row.id));
                let error = Diagnostic::error("duplicate-id", message);
                reader.report(row.id_span, error.with_help("change one of the ids"));
            }
        }
        Table { rows, by_id }
    }

    /// Creates a table from a list of nodes that each have an `id`. `describe` returns a node's
    /// label and whether it is executable.
    pub fn from_list(
        nodes: &'j [Json],
        reader: &mut Reader,
        describe: impl Fn(&Json) -> (String, bool),
    ) -> Self {
        let row = |json: &'j Json| {
            reader.object(json, "a node")?;
            let Some((id, id_span)) = json.get("id").and_then(|id| Some((id_of(id)?, id.span)))
            else {
                let error = Diagnostic::error("missing-field", "this node has no `id`");
                reader.report(json.span, error.with_help("add a unique `id`"));
                return None;
            };
            let (label, runs) = describe(json);
            Some(Row { id, id_span, json, label, runs })
        };
        let rows = nodes.iter().filter(|json| !json.is_null()).filter_map(row).collect();
        Table::new(rows, reader)
    }

    pub fn get(&self, id: &Json) -> Option<&Row<'j>> {
        self.by_id.get(&*id_of(id)?).map(|&index| &self.rows[index])
    }

    /// Builds the tree below the node whose id is `root`. `convert` creates each node from its row
    /// and its number of children. A node with several parents is copied to each.
    ///
    /// Returns `None` if a limit is exceeded.
    pub fn build(
        &self,
        root: Option<&Json>,
        copies: &mut Copies,
        reader: &mut Reader,
        left_out: &mut Diagnostics,
        convert: impl FnMut(&Row<'j>, usize, &mut Reader) -> NodeSpec,
    ) -> Option<Option<NodeSpec>> {
        let mut walk = Walk {
            table: self,
            links: vec![Links::default(); self.rows.len()],
            path: Vec::new(),
            count: 0,
        };
        let top = root.map(|id| (walk.follow(id, reader), id.span));
        if let Some(link) = top {
            walk.visit(link, reader)?;
        }
        for (row, _) in
            self.rows.iter().zip(&walk.links).filter(|(row, links)| row.runs && links.uses == 0)
        {
            left_out.push_with(Severity::Warning, || {
                let message =
                    format!("{} is not connected to the root, and is left out", row.label);
                let warning = Diagnostic::warning("not-kept", message);
                warning.with_help("connect it to keep it").at(reader.source(), row.id_span)
            });
        }
        let mut builder = Builder {
            table: self,
            links: &walk.links,
            convert,
            copies,
            shared: HashMap::new(),
            path: Vec::new(),
        };
        top.map_or(Some(None), |link| builder.place(link, reader).map(Some))
    }

    fn path(&self, rows: &[usize]) -> String {
        super::path(rows.iter().map(|&row| self.rows[row].label.clone()))
    }
}

/// The row that an id refers to, if any, and the id's span.
type Link = (Option<usize>, Span);

#[derive(Clone, Default)]
struct Links {
    children: Vec<Link>,
    /// How many times the node appears in the tree.
    uses: usize,
}

/// Follows the ids before any node is created, so that rejecting an oversized tree is cheap.
struct Walk<'a, 'j> {
    table: &'a Table<'j>,
    /// By row.
    links: Vec<Links>,
    path: Vec<usize>,
    count: usize,
}

impl Walk<'_, '_> {
    fn visit(&mut self, (row, span): Link, reader: &mut Reader) -> Option<()> {
        self.count += 1;
        let limits = reader.limits();
        limits
            .check_nodes(self.count, self.path.len() + 1)
            .map_err(|error| reader.report(span, error))
            .ok()?;
        let Some(row) = row else { return Some(()) };
        self.path.push(row);
        self.links[row].uses += 1;
        if self.links[row].uses == 1 {
            self.links[row].children = self.children_of(row, reader);
        }
        for index in 0..self.links[row].children.len() {
            self.visit(self.links[row].children[index], reader)?;
        }
        self.path.pop();
        Some(())
    }

    #[inline(never)]
    fn children_of(&self, row: usize, reader: &mut Reader) -> Vec<Link> {
        let name_node = |problem: Diagnostic| problem.in_node(self.table.path(&self.path));
        let (reader, json) = (&mut reader.decorated(&name_node), self.table.rows[row].json);
        let listed = json.filled("children").and_then(|json| reader.list(json, "`children`"));
        let ids = listed.or(json.filled("child").map(std::slice::from_ref)).unwrap_or_default();
        let is_run =
            |id: &&Json| !id.is_blank() && self.table.get(id).is_none_or(|child| child.runs);
        ids.iter().filter(is_run).map(|id| (self.follow(id, reader), id.span)).collect()
    }

    /// Returns the row that `id` refers to, unless there is none or it is an ancestor.
    fn follow(&self, id: &Json, reader: &mut Reader) -> Option<usize> {
        let name = id_of(id).or_else(|| reader.wrong_type(id, "a node's id", "text in quotes"))?;
        let Some(&row) = self.table.by_id.get(&*name) else {
            let error =
                Diagnostic::error("unknown-id", format!("no node has the id {}", quote(&name)));
            reader.report(
                id.span,
                error.with_help("remove this link, or connect it again in the editor"),
            );
            return None;
        };
        if let Some(start) = self.path.iter().position(|&above| above == row) {
            reader.report_with(id.span, Severity::Error, || {
                let cycle = self.table.path(&[&self.path[start..], &[row]].concat());
                Diagnostic::error("cycle", format!("a node is its own ancestor: {cycle}"))
                    .with_help("remove one link of the cycle")
            });
            return None;
        }
        Some(row)
    }
}

struct Builder<'a, 'j, F> {
    table: &'a Table<'j>,
    links: &'a [Links],
    convert: F,
    copies: &'a mut Copies,
    /// The nodes with several parents, and how many times each has been placed so far.
    shared: HashMap<usize, (NodeSpec, usize)>,
    path: Vec<usize>,
}

impl<'j, F: FnMut(&Row<'j>, usize, &mut Reader) -> NodeSpec> Builder<'_, 'j, F> {
    fn place(&mut self, (row, span): Link, reader: &mut Reader) -> Option<NodeSpec> {
        // The compiler skips a node without a type, so a bad link causes no second error.
        let Some(row) = row else { return Some(NodeSpec::default()) };
        self.path.push(row);
        let mut node =
            self.without_children(row, reader).map_err(|error| reader.report(span, error)).ok()?;
        node.children.reserve_exact(self.links[row].children.len());
        for child in &self.links[row].children {
            node.children.push(self.place(*child, reader)?);
        }
        self.path.pop();
        Some(node)
    }

    #[inline(never)]
    fn without_children(
        &mut self,
        index: usize,
        reader: &mut Reader,
    ) -> Result<NodeSpec, Diagnostic> {
        let (row, links) = (&self.table.rows[index], &self.links[index]);
        if let Some((first, places)) = self.shared.get_mut(&index) {
            self.copies.add(first, reader.limits())?;
            *places += 1;
            return Ok(first.clone().with_id(format!("{}#{places}", row.id)));
        }
        let name_node = |problem: Diagnostic| problem.in_node(self.table.path(&self.path));
        let mut node = (self.convert)(row, links.children.len(), &mut reader.decorated(&name_node));
        node.config.shrink_to_fit();
        node.id = Some(row.id.to_string());
        node.spans.id = row.id_span;
        node.spans.node = row.json.span;
        node.spans.type_name = node.spans.type_name.or(row.id_span);
        if links.uses > 1 {
            self.shared.insert(index, (node.clone(), 1));
        }
        Ok(node)
    }
}
