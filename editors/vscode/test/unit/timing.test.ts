import assert from "node:assert/strict";
import { test } from "node:test";
import { CursorRest } from "../../src/cursor";
import { MenuIntent } from "../../src/intent";
import { Snooze } from "../../src/snooze";

test("a menu is asked for by the command, or long after typing", () => {
  const intent = new MenuIntent();
  intent.edited(0);
  assert.equal(intent.wasAsked(false, 800), false);
  assert.equal(intent.wasAsked(true, 5000), false, "refilling an automatic menu");
  assert.equal(intent.wasAsked(false, 5000), true);

  intent.edited(6000);
  intent.command();
  assert.equal(intent.wasAsked(false, 6001), true);
  assert.equal(intent.wasAsked(true, 6002), true, "refilling a requested menu");
  assert.equal(intent.wasAsked(false, 6003), false, "the command counts once");

  intent.command();
  intent.edited(7000);
  assert.equal(intent.wasAsked(false, 7001), false, "a command that made no request");
});

test("a second snooze replaces the first, and its end is announced", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const ends: (number | undefined)[] = [];
  const snooze: Snooze = new Snooze(() => ends.push(snooze.until?.getTime()));
  snooze.start(1);
  snooze.start(5);
  t.mock.timers.tick(299_999);
  assert.deepEqual(ends, [60_000, 300_000]);
  t.mock.timers.tick(1);
  assert.deepEqual(ends, [60_000, 300_000, undefined]);
});

test("the cursor is reported where it rests on another line, and not where it was typed to", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const at = (line: number, uri = "a") => ({ textDocument: { uri }, position: { line, character: 0 } });
  const reported: string[] = [];
  const rest = new CursorRest(({ textDocument, position }) => reported.push(`${textDocument.uri}:${position.line}`));
  const restAt = (line: number, uri?: string) => {
    rest.moved(at(line, uri));
    t.mock.timers.tick(1000);
  };
  rest.moved(at(1));
  restAt(2);
  restAt(2);
  rest.typed(at(3));
  restAt(3);
  restAt(3, "b");
  rest.forget();
  restAt(3, "b");
  assert.deepEqual(reported, ["a:2", "b:3", "b:3"]);
});
