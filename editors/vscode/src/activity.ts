import { Disposable, window, workspace } from "vscode";
import { type Cursor, CursorRest } from "./cursor";
import type { Server } from "./server";
import { servedEditor } from "./statusBar";

/** Follows the user's typing and cursor, for the dropdown's sake and for the server's work ahead of time. */
export function watchActivity(server: Server): Disposable {
  const rest = new CursorRest((cursor) => {
    server.reportCursor(cursor);
  });
  let edited = false;
  const follow = (): void => {
    const editor = servedEditor();
    if (editor) {
      const { line, character } = editor.selection.active;
      const cursor: Cursor = { textDocument: { uri: editor.document.uri.toString() }, position: { line, character } };
      rest[edited ? "typed" : "moved"](cursor);
    }
    edited = false;
  };
  let usable = false;
  return Disposable.from(
    rest,
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document === window.activeTextEditor?.document && contentChanges.length > 0) {
        edited = true;
        server.intent.edited(performance.now());
      }
    }),
    window.onDidChangeTextEditorSelection(follow),
    window.onDidChangeActiveTextEditor(() => {
      edited = false;
      follow();
    }),
    server.onDidChange(() => {
      const wasUsable = usable;
      usable = server.suggestsUnasked;
      if (usable && !wasUsable) {
        edited = false;
        rest.forget();
        follow();
      }
    }),
  );
}
