// Opening and saving trace files. The browser does it, so the server touches nothing outside its folder.

import { call } from "../api.js";
import { toast } from "../ui/dialog.js";
import { Session } from "./session.js";

const PART_CHARACTERS = 2 << 20;
/** A browser copes with no more. */
const MAX_FRAMES = 1_000_000;

export function chooseTrace() {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => input.files?.[0] && openTrace(input.files[0]);
  input.click();
}

/**
 * Yields a file's text in parts that end where lines do.
 * @param {File} file
 */
async function* partsOf(file) {
  const reader = file.stream().pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    text += read.value;
    const end = text.length < PART_CHARACTERS ? 0 : text.lastIndexOf("\n") + 1;
    if (end === 0) continue;
    yield text.slice(0, end);
    text = text.slice(end);
  }
  yield text;
}

/** @param {File} file */
async function openTrace(file) {
  /** @type {Frame[]} */
  const frames = [];
  let [program, skipped, characters, isCutOff] = [new Session().program, 0, 0, false];
  for await (const text of partsOf(file)) {
    const part = await call("trace", { name: file.name, text, continues: characters > 0 });
    for (const frame of part.frames) frames.push({ variables: frames.at(-1)?.variables, ...frame });
    [program, characters, isCutOff] = [part.program, characters + text.length, part.isCutOff];
    skipped += frames.splice(0, frames.length - MAX_FRAMES).length;
    if (file.size > PART_CHARACTERS) toast(`Reading ${file.name}: ${Math.round((100 * characters) / file.size)}%`);
  }
  if (frames.length === 0) throw new Error(`Cannot open ${file.name}: it holds no tick.`);
  const session = Object.assign(new Session(), { title: file.name, isCutOff });
  session.begin();
  await session.adopt(program);
  session.append(frames, frames.length);
  if (skipped > 0) toast(`The first ${skipped} ticks are left out.`);
}

/** @param {{title: string, lines: string[]}} trace */
export function saveTrace({ title, lines }) {
  const href = URL.createObjectURL(new Blob(lines));
  Object.assign(document.createElement("a"), { href, download: `${title}.trace.jsonl` }).click();
  URL.revokeObjectURL(href);
}
