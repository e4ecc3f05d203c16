import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { findProgram, parseModels, run } from "../../src/program";
import { configuration } from "./configuration";

const extension = mkdtempSync(join(tmpdir(), "pushdown-"));
const bundled = join(extension, "server", process.platform === "win32" ? "pushdown.exe" : "pushdown");
mkdirSync(join(extension, "server"));
writeFileSync(bundled, "");
after(() => {
  rmSync(extension, { recursive: true });
});

const unset = configuration();
const named = (path: string) => findProgram(extension, configuration({ "server.path": path }), unset);

test("the configured program comes first, then the bundled one, then PATH", () => {
  assert.equal(named("~/bin/pushdown").command, `${homedir()}/bin/pushdown`);
  assert.equal(named("").command, bundled);
  assert.equal(findProgram(join(extension, "bare"), unset, unset).command, "pushdown");
});

test("a workspace chooses neither the program nor its environment, proxy or folder", () => {
  const pushdown = configuration({}, { "server.path": "./theirs", "server.env": { HF_ENDPOINT: "theirs" } });
  const program = findProgram(extension, pushdown, configuration({}, { proxy: "theirs" }));
  assert.deepEqual(program, { command: bundled, options: { cwd: homedir(), env: { ...process.env } } });
});

test("the user's proxy and environment reach the server", () => {
  const { env } = findProgram(extension, configuration({ "server.env": { PUSHDOWN_HOME: "/cache" } }), configuration({ proxy: "mine" })).options;
  assert.deepEqual([env.PUSHDOWN_HOME, env.HTTPS_PROXY], ["/cache", "mine"]);
});

test("a program that cannot start is named, with the remedy", async () => {
  await assert.rejects(run(named(join(extension, "absent")), []), /absent was not found\. .*pushdown\.server\.path/);
  await assert.rejects(run(named(bundled), []), /cannot be run \(\w+\)\. .*pushdown\.server\.path/);
});

test("a program that fails is quoted", async () => {
  await assert.rejects(run(named(process.execPath), ["-e", "console.log('FAIL model'); process.exit(1)"]), { message: "FAIL model" });
});

test("the table of models is read by its states", () => {
  const table = [
    "MODEL            STATE      SIZE                 LICENCE     NOTES",
    "a/small          in use     400 MB on disk       Apache-2.0  fastest",
    "/my  own/folder  installed  150 MB on disk       -           ",
    "b/large          available  1000 MB to download  MIT         trained on code",
    "",
  ];
  assert.deepEqual(parseModels(table.join("\r\n")), [
    { name: "a/small", installed: true, size: "400 MB on disk", notes: "Apache-2.0; fastest" },
    { name: "/my  own/folder", installed: true, size: "150 MB on disk", notes: "" },
    { name: "b/large", installed: false, size: "1000 MB to download", notes: "MIT; trained on code" },
  ]);
});
