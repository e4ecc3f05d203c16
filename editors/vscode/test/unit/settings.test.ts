import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { declarations } from "../../src/manifest";
import { initialSettings, modelFlags, serverSettings } from "../../src/settings";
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
  assert.equal(settings.onnxruntime, "");
  assert.deepEqual(modelFlags(both), ["--model=mine"]);
});

test("the server is not sent the settings that launch it", () => {
  assert.ok(!("server.env" in serverSettings(configuration({ "server.env": { HF_TOKEN: "secret" } }))));
});

test("the server starts with the user's model, so that it reports no other as missing, and with no text of the workspace", () => {
  const initial = initialSettings(configuration({ model: "/mine" }, { exclude: ["theirs"], enabled: "theirs" }));
  assert.equal(JSON.stringify(initial), '{"model":"/mine","enabled":true}');
});

test("the manifest has the server's documented settings and defaults", () => {
  const rows = [...readFileSync("../../docs/settings.md", "utf8").matchAll(/^\| `(\w+)` \| (?:`(.+?)`|[^`|]+) \|/gm)];
  const documented = Object.fromEntries(rows.map(([, name = "", value = '""']) => [name, JSON.parse(value) as unknown]));
  delete documented.dropdownWaitMs; // For editors without ghost text.
  const declared = [...declarations].filter(([name]) => !name.startsWith("server.")).map(([name, it]) => [name, it.default]);
  assert.deepEqual(Object.fromEntries(declared), { ...documented, dropdown: "onRequest" });
});
