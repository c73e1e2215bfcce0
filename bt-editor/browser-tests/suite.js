// One browser for a file's tests, and a fresh editor for each.

import { after, test } from "node:test";
import { launch, openEditor } from "./harness.js";

const browser = await launch();
after(() => browser.close());

export function editorTest(name, options, body) {
  test(name, async () => {
    const editor = await openEditor(browser, options);
    try {
      await body(editor);
    } finally {
      await editor.close();
    }
  });
}

/** A node as `Type(Child, Child)`, by name where it has one. */
export function outline({ type, name, children }) {
  return (name ?? type) + (children?.length ? `(${children.map(outline).join(", ")})` : "");
}
