import { commands, ConfigurationTarget, Disposable, type Memento, Selection, Uri, window, workspace } from "vscode";
import { CodeActionRequest, CodeActionTriggerKind, Command, type Range } from "vscode-languageclient/node";
import { chooseModel, declineDownload, download } from "./models";
import { notify } from "./notify";
import { run } from "./program";
import type { Server } from "./server";
import { modelFlags } from "./settings";
import { activeLanguage, currentSummary, servedEditor } from "./statusBar";
import { messageOf, withoutIcons } from "./text";

export function registerCommands(server: Server, memory: Memento, extensionId: string): Disposable {
  const handlers: Record<string, (...args: never[]) => unknown> = {
    suggest: () => commands.executeCommand("editor.action.inlineSuggest.trigger"),
    showDropdown: () => {
      server.intent.command();
      return commands.executeCommand("editor.action.triggerSuggest");
    },
    generate: () => generate(server),
    selectPlaceholder,
    toggle: () => change("enabled", () => !isEnabled()),
    toggleLanguage,
    snooze: () => snooze(server),
    resume: () => {
      server.snooze.stop();
    },
    chooseModel: () => chooseModel(server),
    download: () => download(server),
    declineDownload: () => declineDownload(memory),
    doctor: () => doctor(server),
    restart: () => server.restart(),
    showLog: () => {
      server.log.show(true);
    },
    openSettings: () => commands.executeCommand("workbench.action.openSettings", `@ext:${extensionId}`),
    showMenu: () => showMenu(server),
  };
  return Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`pushdown.${name}`, async (...args: never[]) => {
        try {
          await handler(...args);
        } catch (error) {
          notify("error", messageOf(error));
        }
      }),
    ),
  );
}

/** Runs the code action at the cursor without the light bulb's menu. */
async function generate(server: Server): Promise<void> {
  const client = await server.connected();
  const editor = servedEditor();
  if (!editor) {
    return;
  }
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document),
    range: client.code2ProtocolConverter.asRange(editor.selection),
    context: { diagnostics: [], triggerKind: CodeActionTriggerKind.Invoked },
  });
  const choices = (actions ?? []).map((action) => ({ label: action.title, command: Command.is(action) ? action : action.command }));
  if (choices.length === 0) {
    notify("info", "Put the cursor on a comment that describes the code, or in a documented function with an empty body.");
    return;
  }
  const command = (choices.length === 1 ? choices[0] : await window.showQuickPick(choices))?.command;
  if (command) {
    await commands.executeCommand(command.command, ...((command.arguments ?? []) as unknown[]));
  }
}

/** Selects the empty body of a suggestion that was just accepted, so that typing replaces it. */
function selectPlaceholder(uri: string, { start, end }: Range): void {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.toString() === Uri.parse(uri).toString()) {
    editor.selection = new Selection(start.line, start.character, end.line, end.character);
  }
}

function isEnabled(): boolean {
  return workspace.getConfiguration("pushdown").get("enabled") !== false;
}

/** Changes a setting where it takes effect: in the workspace if that sets it, and otherwise for the user. */
async function change(name: string, update: (old: unknown) => unknown): Promise<void> {
  const configuration = workspace.getConfiguration("pushdown");
  const { workspaceValue, globalValue } = configuration.inspect(name) ?? {};
  const target = workspaceValue === undefined ? ConfigurationTarget.Global : ConfigurationTarget.Workspace;
  await configuration.update(name, update(workspaceValue ?? globalValue), target);
}

async function toggleLanguage(): Promise<void> {
  const language = activeLanguage();
  if (language) {
    await change("languages", (old) => ({ ...(old as object | undefined), [language.name]: !language.on }));
  }
}

async function snooze(server: Server): Promise<void> {
  const choices = [5, 15, 60].map((minutes) => ({ label: `${minutes} minutes`, minutes }));
  const choice = await window.showQuickPick(choices, { title: "Pushdown: Snooze ghost text for" });
  if (choice) {
    server.snooze.start(choice.minutes);
    await commands.executeCommand("editor.action.inlineSuggest.hide");
  }
}

async function doctor(server: Server): Promise<void> {
  server.log.show(true);
  server.log.info("Running pushdown doctor");
  server.log.info(await run(server.program, ["doctor", ...modelFlags(workspace.getConfiguration("pushdown"))]).catch(messageOf));
}

async function showMenu(server: Server): Promise<void> {
  const language = activeLanguage();
  const entries = [
    server.status.state === "missing" && { label: "$(cloud-download) Download Model", command: "download" },
    isEnabled() ? { label: "$(circle-slash) Turn Off", command: "toggle" } : { label: "$(play) Turn On", command: "toggle" },
    language && { label: `$(code) Turn ${language.on ? "Off" : "On"} for ${language.name}`, command: "toggleLanguage" },
    server.snooze.until ? { label: "$(bell) End Snooze", command: "resume" } : { label: "$(bell-slash) Snooze…", command: "snooze" },
    { label: "$(sparkle) Choose Model…", description: withoutIcons(server.status.model ?? ""), command: "chooseModel" },
    { label: "$(gear) Open Settings", command: "openSettings" },
    { label: "$(pulse) Run Doctor", command: "doctor" },
    { label: "$(output) Show Log", command: "showLog" },
    { label: "$(debug-restart) Restart Server", command: "restart" },
  ].filter((entry) => typeof entry === "object");
  const entry = await window.showQuickPick(entries, { title: "Pushdown", placeHolder: currentSummary(server).details.at(-1) });
  if (entry) {
    await commands.executeCommand(`pushdown.${entry.command}`);
  }
}
