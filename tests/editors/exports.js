import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const workspace = fileURLToPath(new URL("../..", import.meta.url));

/** What the `bt` command prints. */
export function bt(...args) {
  const command = ["run", "--quiet", "--package", "bt-cli", "--", ...args];
  return execFileSync("cargo", command, { cwd: workspace, encoding: "utf8", stdio: "pipe" });
}

/** An export of the built-ins and of a small game's nodes. */
export function exported(format) {
  return JSON.parse(bt("schema", "--format", format, "--nodes", "tests/fixtures/formats/game.manifest.json"));
}
