import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Configuration, read } from "./settings";

/** The `pushdown` program and how to start it. */
export interface Program {
  command: string;
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

/** Long enough for `doctor` to hash and convert a model on a slow disk. */
const patienceMs = 5 * 60_000;

/** Takes the configured program, else the one inside the extension, else the one on PATH. */
export function findProgram(extensionPath: string, pushdown: Configuration, http: Configuration): Program {
  const configured = read(pushdown, "server.path");
  const bundled = join(extensionPath, "server", process.platform === "win32" ? "pushdown.exe" : "pushdown");
  let command = existsSync(bundled) ? bundled : "pushdown";
  if (typeof configured === "string" && configured !== "") {
    command = configured.replace(/^~(?=[/\\])/, homedir);
  }
  const proxy = http.inspect("proxy")?.globalValue;
  const env = {
    ...process.env,
    ...(typeof proxy === "string" && proxy !== "" && { HTTPS_PROXY: proxy, HTTP_PROXY: proxy }),
    ...(read(pushdown, "server.env") as Record<string, string> | undefined),
  };
  // Started in the workspace, a relative name of a program, library or model would be the workspace's to supply.
  return { command, options: { cwd: homedir(), env } };
}

/** Runs the program to its end and returns what it printed. An error's message says what to do. */
export async function run(program: Program, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program.command, args, { ...program.options, timeout: patienceMs })).stdout;
  } catch (cause) {
    throw new Error(explain(program.command, cause as Failure), { cause });
  }
}

interface Failure {
  message: string;
  code?: string | number;
  stdout?: string;
  stderr?: string;
}

function explain(command: string, failure: Failure): string {
  const remedy = "Install the .vsix built for this platform, or name the program in the setting pushdown.server.path.";
  if (failure.code === "ENOENT") {
    return `The program ${command} was not found. ${remedy}`;
  }
  if (typeof failure.code === "string") {
    return `The program ${command} cannot be run (${failure.code}). ${remedy}`;
  }
  return `${failure.stdout ?? ""}${failure.stderr ?? ""}`.trim() || failure.message;
}

export interface ListedModel {
  name: string;
  installed: boolean;
  size: string;
  notes: string;
}

/** Reads the table that `pushdown models` prints. */
export function parseModels(table: string): ListedModel[] {
  return table.split(/\r?\n/).flatMap((line) => {
    const [, name, state, size = "", notes = ""] = /^(.+?) {2,}(in use|installed|available) {2,}(.+?) {2,}(.*)$/.exec(line) ?? [];
    const remarks = notes.split(/ {2,}/).filter((remark) => remark !== "" && remark !== "-");
    return name === undefined ? [] : [{ name, installed: state !== "available", size, notes: remarks.join("; ") }];
  });
}
