import assert from "node:assert/strict";
import { test } from "node:test";
import { downloadOffer, type Status, summarize } from "../../src/status";
import { withoutLinks } from "../../src/text";

const uri = "file:///a.py";
const ready: Status = { state: "ready", model: "owner/Small", device: "cpu", uri, latencyMs: 40.6, silence: "the cursor is in prose" };

test("a ready model shows its device, the latency and why it was silent", () => {
  assert.deepEqual(summarize(ready, { uri }), {
    label: "$(sparkle) Small · cpu · 41 ms",
    details: ["owner/Small is running on cpu.", "The last request took 41 ms.", "Nothing was suggested: the cursor is in prose."],
  });
});

test("a request in another document is not shown", () => {
  assert.deepEqual(summarize(ready, { uri: "file:///b.py" }), { label: "$(sparkle) Small · cpu", details: ["owner/Small is running on cpu."] });
});

test("a snooze or a language that is off hides the model, and not a fault", () => {
  const snoozedUntil = new Date();
  assert.match(summarize(ready, { snoozedUntil }).label, /snoozed$/);
  assert.deepEqual(summarize(ready, { languageOff: "go" }).details, ["Suggestions are turned off for go."]);
  const { details, troubled } = summarize({ state: "error", message: "Pull it again." }, { snoozedUntil });
  assert.deepEqual([details, troubled], [["Pull it again."], true]);
});

test("a folder's name draws no icon, and a message makes no link", () => {
  assert.deepEqual(summarize({ state: "idle", model: "C:\\models\\$(alert)" }, {}).label.match(/\$\(\w+\)/g), ["$(sparkle)"]);
  assert.doesNotMatch(withoutLinks("[a](command:b) [c](command:d)"), /\]\(/);
});

test("the offer states the size where it is known", () => {
  const offer = (downloadBytes?: number) => downloadOffer({ state: "missing", model: "a/b", downloadBytes });
  assert.match(offer(271e6), /Download a\/b \(271 MB\)\?/);
  assert.match(offer(1e9), /\(1\.0 GB\)/);
  assert.match(offer(), /Download a\/b\?/);
});
