// One user's first session, in order: later tests use the model that the first ones download.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, beforeEach, describe, test } from "node:test";
import { Hub, modelId } from "./hub";
import { eventually, Workbench } from "./workbench";

const reader = "import json\n\n\ndef load(path):\n    with open(path) as file:\n        return \n";
const files = {
  "names.py": "unit_price = 3\nuniverse = 42\ntotal = 2 * \n",
  "ghost.py": reader,
  "quiet.py": reader,
  "crash.py": reader,
  "crlf.py": "import os\r\n\r\nfolder = os.getcwd()\r\npath = os.path.join\r\n",
  "header.py": "def migrate(rows, schema, db, log):\n    \n",
  "prose.py": "# We retry because\n",
  "comment.py": "numbers = [3, 1, 2]\n\n# print the largest of the numbers\n",
  "stub.py": 'def add(a, b):\n    """Return the sum of a and b."""\n    pass\n',
  "book.ipynb": {
    nbformat: 4,
    nbformat_minor: 2,
    metadata: { language_info: { name: "python" } },
    cells: ["%matplotlib inline\nmonthly_sales = [1, 2]\nprint(len(monthly_sales))", "total = sum"].map((source) => ({
      cell_type: "code",
      source,
      metadata: {},
      outputs: [],
      execution_count: null,
    })),
  },
};

describe("VS Code", () => {
  const hub = new Hub();
  const code = new Workbench();
  const ready = /SmolLM2-135M · cpu/;
  const marker = join(code.root, "workspace-program-ran");
  const settings = { "pushdown.minConfidence": 0 };

  const assertCompiles = (source: string): void => {
    execFileSync("python3.14", ["-c", "import sys; compile(sys.stdin.buffer.read(), 'saved.py', 'exec')"], { input: source });
  };
  const acceptGhost = async (text: string): Promise<void> => {
    await code.page.locator(".view-line", { has: code.ghost, hasText: text }).waitFor();
    await code.press("Tab");
  };
  const tooltip = (text: string | RegExp): Promise<void> =>
    eventually(async () => {
      await code.page.mouse.move(0, 0);
      await code.statusItem.hover();
      await code.page.locator(".monaco-hover").filter({ hasText: text }).waitFor({ timeout: 3000 });
    });

  before(async () => {
    for (const [name, content] of Object.entries(files)) {
      code.write(name, content);
    }
    const program = join(code.workspace, ".vscode/program");
    code.write(program, `#!/bin/sh\ntouch ${marker}\n`);
    chmodSync(program, 0o755);
    code.write(".vscode/settings.json", {
      pushdown: { server: { path: program, env: { HF_HUB_OFFLINE: "1" } }, model: "nested/model", onnxruntime: program },
      "pushdown.server.path": program,
      "pushdown.model": "dotted/model",
      "pushdown.languages": { "[click](command:pushdown.showLog)": false },
    });
    code.configure(settings);
    await code.start({ PUSHDOWN_HOME: join(code.root, "cache"), PUSHDOWN_MODEL: modelId, HF_ENDPOINT: await hub.listen() });
  });
  beforeEach(() => code.press("Escape"));
  afterEach(async (t) => {
    if ("passed" in t && !t.passed) {
      await code.page.screenshot({ path: `out/failures/${t.name.replace(/\W+/g, "-")}.png` });
    }
  });
  after(async () => {
    hub.close();
    await code.stop();
  });

  test("offers the model on the first run, with the bundled server and none of the workspace's choosing", async () => {
    await code.open("names.py");
    await code.command("Notifications: Show Notifications"); // Toasts fade.
    await code.notification(`Download ${modelId} (271 MB)?`).waitFor();
    await code.status("no model");
    assert.equal(hub.requests, 0);
    assert.equal(existsSync(marker), false);

    const complaint = code.notification("[click]");
    await complaint.waitFor();
    assert.equal(await complaint.locator(".notification-list-item-message a").count(), 0);

    await code.notification("needs a model").getByRole("button", { name: "Download" }).click();
    await code.notification(/Downloading.*2[45]%/).waitFor();
    await code.page.mouse.move(0, 0); // A tooltip may cover the button.
    await code.notification(/Downloading/).getByRole("button", { name: "Cancel" }).click();
    await code.status("no model");
  });

  test("opens the dropdown on request, with no model", async () => {
    await code.edit("names.py", 3);
    await code.page.keyboard.type("unit");
    await code.press("Control+Space");
    await code.page.locator(".suggest-widget.visible .monaco-list-row.focused").filter({ hasText: "unit_price" }).waitFor();
    await code.press("Enter");
    await code.saved("names.py", (text) => {
      assert.match(text, /^total = 2 \* unit_price$/m);
    });
  });

  test("downloads the model from the status bar's menu", async () => {
    hub.stalling = false;
    await code.statusItem.click();
    await code.pick("Download Model");
    await code.command("Notifications: Show Notifications");
    await code.notification("The model is installed").waitFor();
    await code.command("Notifications: Clear All Notifications");
  });

  test("shows ghost text while typing, with no menu over it", async () => {
    await code.edit("ghost.py", 6);
    await code.page.keyboard.type("json.lo", { delay: 50 });
    await code.status(/SmolLM2-135M · cpu · \d+ ms/);
    await code.ghost.waitFor();
    assert.equal(await code.page.locator(".suggest-widget.visible").count(), 0);
    await acceptGhost("json.load(file)");
    await code.saved("ghost.py", (text) => {
      assert.equal(text, reader.replace("return ", "return json.load(file)"));
    });
  });

  test("completes inside an auto-closed bracket, in a CRLF file", async () => {
    await code.edit("crlf.py", 4);
    await code.page.keyboard.type("(fol", { delay: 50 });
    await acceptGhost("join(folder");
    assertCompiles(
      await code.saved("crlf.py", (text) => {
        assert.match(text, /\r\npath = os\.path\.join\(folder[^\r\n]*\)\r\n$/);
      }),
    );
  });

  test("selects the placeholder body on accept", async () => {
    await code.edit("header.py", 2);
    await code.page.keyboard.type("for row i", { delay: 50 });
    await acceptGhost("for row in rows:");
    await code.page.locator('[id="status.editor.selection"]').filter({ hasText: "(4 selected)" }).waitFor();
    await code.page.keyboard.insertText("break");
    await code.saved("header.py", (text) => {
      assert.match(text, /\n {4}for row in rows:\n {8}break\n$/);
    });
  });

  test("says why it is silent", async () => {
    await code.edit("prose.py", 1);
    await code.page.keyboard.type(" the");
    await tooltip(/Nothing was suggested: .*(comment|prose)/);
  });

  test("generates code from a comment, as one step to undo", async () => {
    await code.edit("comment.py", 3);
    await code.press("Control+.");
    await code.page.locator(".action-widget .monaco-list-row.focused").filter({ hasText: "Generate code from comment" }).waitFor();
    await code.press("Enter");
    assertCompiles(
      await code.saved("comment.py", (text) => {
        assert.ok(text.startsWith(files["comment.py"]));
        assert.match(text.slice(files["comment.py"].length), /numbers/);
      }),
    );
    await code.press("Control+z");
    await code.saved("comment.py", (text) => {
      assert.equal(text, files["comment.py"]);
    });
  });

  test("implements a documented stub", async () => {
    await code.edit("stub.py", 3);
    await code.command("Pushdown: Write Code for Comment or Stub");
    await code.saved("stub.py", (text) => {
      assert.equal(text, files["stub.py"].replace("pass", "return a + b"));
    });
  });

  test("turns off and on, and while snoozed suggests only when asked", async () => {
    await code.edit("quiet.py", 6);
    await code.command("Pushdown: Turn On or Off");
    await code.status("Pushdown: off");
    await code.statusItem.click();
    await code.pick("Turn On");
    await code.status("SmolLM2-135M");
    await code.command("Pushdown: Snooze Ghost Text");
    await code.pick("5 minutes");
    await code.status("snoozed");
    await code.edit("quiet.py", 6);
    await code.page.keyboard.type("json.lo");
    await assert.rejects(code.ghost.waitFor({ timeout: 3000 }));
    await code.press("Alt+\\");
    await acceptGhost("json.load(file)");
    await code.saved("quiet.py", (text) => {
      assert.match(text, /return json\.load\(file\)/);
    });
    await code.command("Pushdown: End Snooze");
    await code.status(ready);
  });

  test("comes back after a crash, with the open documents", async () => {
    await code.edit("crash.py", 6);
    const [crashed, ...others] = code.serverIds();
    assert.ok(crashed && others.length === 0);
    process.kill(crashed, "SIGKILL");
    await eventually(() => {
      assert.ok(code.serverIds().some((id) => id !== crashed));
    });
    await code.status(ready);
    await code.page.keyboard.type("json.lo", { delay: 50 });
    await acceptGhost("json.load(file)");
    await code.saved("crash.py", (text) => {
      assert.match(text, /return json\.load\(file\)/);
    });
  });

  test("takes a notebook's earlier cells as context", async () => {
    await code.open("book.ipynb");
    await code.page.locator(".cell-editor-container .view-line").filter({ hasText: "total" }).click();
    await code.press("End");
    await code.page.keyboard.type("(mon", { delay: 50 });
    await acceptGhost("sum(monthly_sales)");
    await code.saved("book.ipynb", (text) => {
      assert.match(text, /"total = sum\(monthly_sales\)/);
    });
  });

  test("says what to do when the server is missing, and recovers when the setting is mended", async () => {
    await code.edit("names.py", 1);
    code.configure({ "pushdown.server.path": "/absent/[pushdown](command:pushdown.showLog)" });
    await code.notification(/was not found.*pushdown\.server\.path/).waitFor();
    await code.status("Pushdown: stopped");
    await tooltip("/absent/[pushdown](command:pushdown.showLog) was not found");
    await eventually(() => {
      assert.deepEqual(code.serverIds(), []);
    });
    code.configure(settings);
    await code.status(ready);
  });

  test("chooses a model for this machine, and reports on it", async () => {
    await code.command("Pushdown: Choose Model");
    await code.pick(modelId);
    await eventually(() => {
      assert.ok(readFileSync(join(code.root, "data/Machine/settings.json"), "utf8").includes(`"pushdown.model": "${modelId}"`));
    });
    await code.command("Pushdown: Run Doctor");
    await code.page.locator(".output-view .view-line").filter({ hasText: /ok\s+run\s+loaded/ }).waitFor();
    await code.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
    assert.equal(existsSync(marker), false);
  });
});
