// Runs an example of this crate on a folder of its own.

import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";

const CRATE = join(import.meta.dirname, "..");
const OUTPOST = process.env.BT_OUTPOST ?? join(CRATE, "../target/debug/examples/outpost");
export const PATIENCE_MS = Number(process.env.BT_PATIENCE_MS ?? 30_000);

/** The text of a file in `files/`. */
export const fixture = (name) => readFileSync(join(import.meta.dirname, "files", name), "utf8");

export const example = (name) => join(dirname(OUTPOST), name);

export function findProgram(names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return paths.find((path) => existsSync(path));
}

/** Calls `probe` until it stops throwing. */
export async function eventually(probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await probe();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

/**
 * `files` maps names to text or JSON. With `game`, the outpost runs on a copy of its trees. `tree` opens first.
 * `program` gives another command line for the folder.
 */
export async function startServer({ files = {}, game = false, tree, program } = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "bt-editor-"));
  const folder = join(scratch, "outpost");
  cpSync(join(CRATE, "examples/outpost/trees"), folder, {
    recursive: true,
    filter: (path) => game || path.endsWith("trees"),
  });
  const path = (name) => join(folder, name);
  let child;
  const server = {
    path,
    state: join(scratch, "state"),
    read: (name) => readFileSync(path(name), "utf8"),
    exists: (name) => existsSync(path(name)),
    write(name, content) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
    },
    async start() {
      const env = { ...process.env, BT_EDITOR_STATE: server.state, BT_FOLDER: folder };
      const [command, ...args] = program?.(folder) ?? [
        example(game ? "outpost" : "edit"),
        folder,
        ...(tree ? [tree] : []),
      ];
      child = spawn(command, args, { env, stdio: ["ignore", "pipe", "inherit"] });
      process.once("exit", kill);
      server.pid = child.pid;
      server.lines = createInterface(child.stdout);
      for await (const [line] of on(server.lines, "line", { signal: AbortSignal.timeout(60_000) })) {
        server.url = line.match(/http\S+/)?.[0];
        if (server.url) break;
      }
      // A server that a failure leaves behind must not keep the tests from ending.
      child.unref();
      child.stdout.unref();
    },
    /** Ends it as a crash would. */
    async stop() {
      process.off("exit", kill);
      child.ref();
      if (kill()) await once(child, "exit");
    },
    async call(name, request) {
      const response = await fetch(`${server.url}api/${name}`, { method: "POST", body: JSON.stringify(request) });
      if (!response.ok) throw new Error(`${await response.text()}\n${request.text ?? ""}`);
      return response.json();
    },
    async remove() {
      await server.stop();
      rmSync(scratch, { recursive: true });
    },
  };
  const kill = () => child.kill("SIGKILL");
  for (const [name, content] of Object.entries(files)) server.write(name, content);
  await server.start();
  return server;
}
