// What the server sends, and what the page keeps. Only the type checker reads this file.

// biome-ignore lint/suspicious/noExplicitAny: files may hold anything, and the page keeps what it does not understand
type Json = any;
type JsonObject = Record<string, Json>;

interface JSON {
  rawJSON?(text: string): unknown;
  isRawJSON?(value: unknown): boolean;
}

interface FieldType {
  type: string;
  options?: { name: string; description: string }[];
  item?: FieldType;
  items?: FieldType[];
  variants?: { name: string; description: string; data?: FieldType }[];
  fields?: FieldMeta[];
  holds?: string;
  /** The type that an expression must have. */
  gives?: string;
  writes?: boolean;
}

interface FieldMeta extends FieldType {
  name: string;
  description: string;
  /** The type of the variables that it can be bound to. */
  valueType?: string;
  /** The same for each of its several connections. */
  itemType?: string;
  default?: Json;
  min?: number;
  max?: number;
  bindable?: boolean;
  multiple?: boolean;
  deprecated?: string;
}

interface NodeMeta {
  name: string;
  kind: string;
  displayName: string;
  category: string;
  description: string;
  fields: FieldMeta[];
  flow?: string;
  observes?: string;
  chance?: boolean;
  plugin?: { name: string };
  deprecated?: string;
}

/** One tree of the folder. A file of another tool may hold several. */
interface TreeEntry {
  path: string;
  index: number;
  name: string | null;
  aliases: string[];
  version: string;
  imported: boolean;
  isGlobals: boolean;
}

/** What has happened to a tab's file, where the tab could not simply follow. */
type DiskChange =
  | { kind: "missing"; file?: undefined; conflicts?: undefined }
  | { kind: "unreadable"; file: TreeEntry; message: string; conflicts?: undefined }
  | { kind: "conflict"; file: TreeEntry; theirs: Doc; conflicts: Conflict[] };

/** Something that two versions have changed in different ways. */
interface Conflict {
  id: string;
  uid: number;
  subject: string;
  what: string;
  ours: string;
  theirs: string;
}

/** Whose unsaved edits, to which tree. */
interface BackupOwner {
  page: string;
  browser: string;
  path: string;
  index: number;
}

/** A file's text as the server cuts it. See `src/syntax.rs`. */
interface FileSyntax {
  before: string;
  value: RawSyntax;
  after: string;
}

interface RawSyntax {
  text?: string;
  value?: Json;
  isList?: boolean;
  gaps?: string[];
  parts?: { key?: string; label?: string; value: RawSyntax }[];
}

/** How a value was written. A scalar has `text` and `value`, and a list or an object the rest. */
interface Syntax {
  readonly text?: string;
  readonly value?: Json;
  readonly isList?: boolean;
  /** Comments on the line of the opening bracket. */
  readonly start?: string;
  readonly pieces?: readonly Piece[];
  /** What leads up to the closing bracket. */
  readonly end?: string;
  /** The space before a first piece, and before any other. A container that was empty has neither. */
  readonly opening?: string;
  readonly spacing?: string;
  readonly hasLastComma?: boolean;
}

/** How an item or a member was written: `lead`, `label`, the value, `gap`, a comma, `tail`. */
interface Piece {
  readonly lead: string;
  /** The key in its standard spelling, and as it was written with its colon. */
  readonly key?: string;
  readonly label?: string;
  readonly syntax?: Syntax;
  readonly gap: string;
  readonly tail: string;
  /** The indentation of the line on which the value began. */
  readonly indent: string;
  /** Its container's `spacing`, and whether it came first there. They tell whether `lead` suits another place. */
  readonly spacing?: string;
  readonly isFirst?: boolean;
}

interface Variable {
  /** Only the tree's own have one. */
  uid?: number;
  name: string;
  type: string;
  default?: Json;
  readonly?: boolean;
  /** The only values that a string may have. */
  options?: string[] | null;
  parameter?: "in" | "out";
  description?: string;
}

interface Project {
  folder: string;
  nodes: NodeMeta[];
  globals: Variable[];
  /** By wanted type, the types of variable that can serve. */
  fits: Record<string, string[]>;
  hasGame: boolean;
  /** The tree to open first. */
  first: TreeEntry | null;
  globalsFile: string | null;
}

/** A node, or the declaration of a variable. */
interface TreeNode {
  /** Names it across edits. It is never saved. */
  readonly uid: number;
  /** Its members, in the standard spelling, without its children. */
  readonly json: JsonObject;
  readonly children: readonly TreeNode[];
  /** Its text and comments as they were read, without its children's. Editing `json` leaves it alone. */
  readonly source?: Piece;
  /** Set if the file has something here that is no object. */
  readonly opaque?: { value: Json };
  /** Set on a SubTree node that an extraction has put in the place of the branch `uid`. It is never saved. */
  readonly extracted?: { uid: number; path: string };
  /** Set on a copy that is drawn in another tree, under the SubTree node `top`. */
  readonly origin?: { entry: TreeEntry; uid: number; top: number };
}

interface Doc {
  /** The file's own members, without its nodes and variables. */
  readonly head: JsonObject;
  readonly source?: Piece;
  readonly root: TreeNode | null;
  readonly variables: readonly TreeNode[];
  /** Branches that are kept in the file, under `editor`, and are no part of the tree. */
  readonly parked: readonly TreeNode[];
  readonly style: { newline: string; step: string; isGlobals: boolean };
}

interface Placement {
  uid?: number;
  where: "into" | "before" | "after" | "around" | "root" | "parked";
}

interface Problem {
  severity: "error" | "warning";
  code?: string;
  message: string;
  help?: string | null;
  /** The node's number in preorder. */
  node?: number | null;
  field?: string | null;
  variable?: string | null;
  /** Where it is, if that is not in this tree. */
  place?: string | null;
  /** The edit that accepts a "did you mean". The range is of the UTF-8 bytes of `doc`. */
  fix?: { meant: string; range: { start: number; end: number }; text: string } | null;
  uid?: number;
  /** The version in which it was found. */
  doc: Doc;
}

interface Camera {
  x: number;
  y: number;
  zoom: number;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A piece of a line on a card. */
interface Token {
  text: string;
  style: "label" | "value" | "variable" | "expression" | "missing" | "note";
}

interface Row {
  node: TreeNode;
  lines: Token[][];
  top: number;
  height: number;
}

/** A node with the decorators and services that are stacked on it. */
interface Card extends Box {
  rows: Row[];
  /** The node of the last row. */
  node: TreeNode;
  parent: Card | null;
  children: Card[];
  /** What it is to its parent, as "else" is to an If. */
  role?: string;
  /** How many nodes are folded away under it. */
  hidden: number;
  /** Whether a node above it is disabled. */
  underDisabled: boolean;
}

interface Layout {
  cards: Card[];
  byUid: Map<number, Card>;
  bounds: Box;
  /** Where the parked branches are. */
  parking: Box | null;
  sideways: boolean;
}

/** A compiled tree, with its subtrees in place. */
interface Program {
  documents: { path: string | null; name: string | null; tree: JsonObject }[];
  nodes: ProgramNode[];
}

/** See `Node` in `src/run/program.rs`. */
interface ProgramNode {
  label: string;
  parent: number | null;
  document: number;
  index: number | null;
  acts: boolean;
  isState: boolean;
  canBeForced: boolean;
  scope: string | null;
  private?: string[];
  shared?: string[];
}

/** What a node would answer between two ticks. */
interface Gauge {
  node: number;
  holds?: boolean;
  score?: number;
  timeLeft?: number;
}

/** A live value on a card. */
interface Badge {
  kind: string;
  text: string;
  title: string;
}

interface RunEvent {
  kind: "start" | "success" | "failure" | "halt" | "fault" | "change" | "log" | "emit";
  node: number | null;
  text?: string;
  /** For a halt: the node that caused it. */
  by?: number | null;
  /** For a halt by a test: its new answer. */
  holds?: boolean;
  /** For a change of a variable: its key. */
  name?: string;
  value?: Json;
}

interface Frame {
  tick: number;
  time: number;
  status: string | null;
  running: number[];
  events: RunEvent[];
  variables: JsonObject;
  gauges?: Gauge[];
  /** See `LiveFrame` in `src/game/viewer.rs`. */
  serial?: number;
  lines?: [string, string];
}

/** On a node or on a variable. */
interface Breakpoint {
  uid?: number;
  variable?: string;
  on: string;
  condition: string;
  /** The variables in the condition. */
  names?: string[];
  isForAnyAgent: boolean;
}

/** How many of the game's agents run a file as it is on disk, and how many another version. */
interface Usage {
  path: string;
  current: number;
  outdated: number;
  errors: string[];
  hotReload: boolean;
  hasOtherGlobals: boolean;
  round?: number;
}

interface Mock {
  kind: "action" | "condition" | "service" | "composite";
  result?: string;
  ticks?: number;
  key?: string;
}

interface Command {
  label: string;
  keys?: string[];
  icon?: string;
  actsOnNodes?: boolean;
  enabled?(): boolean;
  run(): unknown;
}
