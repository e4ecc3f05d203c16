import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { declarations } from "../../src/manifest";
import { modelFlags, serverSettings } from "../../src/settings";
import { configuration } from "./configuration";

test("settings that name code to run or a place to download from have machine scope", () => {
  for (const name of ["server.path", "server.env", "onnxruntime", "model"]) {
    assert.equal(declarations.get(name)?.scope, "machine", name);
  }
});

test("a workspace sets preferences, and never the model or the library", () => {
  const both = configuration({ model: "mine" }, { model: "./theirs", onnxruntime: "./theirs.so", manualOnly: true });
  const settings = serverSettings(both);
  assert.equal(settings.model, "mine");
  assert.equal(settings.manualOnly, true);
  assert.ok(!("onnxruntime" in settings));
  assert.deepEqual(modelFlags(both), ["--model=mine"]);
});

test("the server gets neither unset machine settings nor the launch settings", () => {
  const names = Object.keys(serverSettings(configuration({ "server.path": "/bin/pushdown" })));
  assert.deepEqual(names.filter((name) => /^(server|model|device|threads)/.test(name)), []);
});

test("the manifest has the server's documented settings and defaults", () => {
  const rows = [...readFileSync("../../docs/settings.md", "utf8").matchAll(/^\| `(\w+)` \| (?:`(.+?)`|[^`|]+) \|/gm)];
  const documented = Object.fromEntries(rows.map(([, name = "", value = '""']) => [name, JSON.parse(value) as unknown]));
  delete documented.dropdownWaitMs; // For editors without ghost text.
  const declared = [...declarations].filter(([name]) => !name.startsWith("server.")).map(([name, it]) => [name, it.default]);
  assert.deepEqual(Object.fromEntries(declared), { ...documented, dropdown: "onRequest" });
});
