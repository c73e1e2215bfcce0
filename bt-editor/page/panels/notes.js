// The comments of a node, a variable or a file, to read and edit.

import { inWords } from "../model/catalog.js";
import { NEW_NOTE, notesOf, withNote } from "../text/notes.js";
import { h } from "../ui/dom.js";

/**
 * @param {Piece | undefined} source
 * @param {(change: (source: Piece | undefined) => Piece, typingIn: string) => void} edit
 */
export function noteRows(source, edit) {
  const notes = notesOf(source);
  return (notes.length > 0 ? notes : [NEW_NOTE]).map((note) => {
    const label = note.key ? `Comment on ${inWords(note.key)}` : "Comment";
    const key = `${note.path} ${note.spot}`;
    /** @param {string} text */
    const write = (text) => edit((latest) => withNote(latest, note, text), `note ${key}`);
    const input = h("textarea.note", {
      "aria-label": label,
      rows: note.text.split("\n").length,
      placeholder: "Written as // in the file",
      value: note.text,
      // An empty note has no row, so it is removed only once its field is left.
      oninput: ({ target }) => target.value.trim() && write(target.value),
      onblur: ({ target }) => !target.value.trim() && target.value !== note.text && write(""),
    });
    return h(
      "label.pair",
      { key, title: label },
      h("span.caption", {}, note.key ? `// ${inWords(note.key)}` : label),
      input,
    );
  });
}
