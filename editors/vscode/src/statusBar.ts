import { commands, Disposable, languages, StatusBarAlignment, type TextEditor, ThemeColor, window, workspace } from "vscode";
import { documentSelector } from "./client";
import type { Server } from "./server";
import { summarize, type Summary } from "./status";

/** Returns the active editor if Pushdown serves its document. */
export function servedEditor(): TextEditor | undefined {
  const editor = window.activeTextEditor;
  return editor && languages.match(documentSelector, editor.document) > 0 ? editor : undefined;
}

/** Returns the active file's language, which the server knows by the same name, and whether it is turned on. */
export function activeLanguage(): { name: string; on: boolean } | undefined {
  const name = servedEditor()?.document.languageId;
  const switches = workspace.getConfiguration("pushdown").get<Record<string, boolean> | null>("languages");
  return name === undefined ? undefined : { name, on: switches?.[name] !== false };
}

export function currentSummary(server: Server): Summary {
  const language = activeLanguage();
  return summarize(server.status, {
    uri: servedEditor()?.document.uri.toString(),
    languageOff: language?.on === false ? language.name : undefined,
    snoozedUntil: server.snooze.until,
  });
}

export function showStatusBar(server: Server): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right, 100);
  item.name = "Pushdown";
  item.command = "pushdown.showMenu";
  let served: boolean | undefined;
  const refresh = (): void => {
    const { label, details, troubled } = currentSummary(server);
    item.text = label;
    item.tooltip = ["Pushdown", ...details].join("\n"); // A string, unlike a MarkdownString, is shown as it is.
    item.backgroundColor = troubled ? new ThemeColor("statusBarItem.warningBackground") : undefined;
    const serves = servedEditor() !== undefined;
    if (serves !== served) {
      served = serves;
      void commands.executeCommand("setContext", "pushdown.serves", serves);
      item[serves ? "show" : "hide"]();
    }
  };
  refresh();
  return Disposable.from(
    item,
    server.onDidChange(refresh),
    window.onDidChangeActiveTextEditor(refresh),
    workspace.onDidOpenTextDocument(refresh), // Also a change of language.
    workspace.onDidChangeConfiguration(refresh),
  );
}
