// The extension launches `pushdown serve`, passes settings to it and shows its state. The server
// decides what to suggest. Modules that do not import "vscode" hold the logic and have unit tests.
import { type Disposable, type ExtensionContext, workspace } from "vscode";
import { watchActivity } from "./activity";
import { registerCommands } from "./commands";
import { offerDownload } from "./models";
import { notify } from "./notify";
import { Server } from "./server";
import { showStatusBar } from "./statusBar";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = (running = new Server(context.extensionPath));
  context.subscriptions.push(
    server,
    showStatusBar(server),
    registerCommands(server, context.globalState, context.extension.id),
    offerDownload(server, context.globalState),
    announceFailures(server),
    watchActivity(server),
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("pushdown") || event.affectsConfiguration("http.proxy")) {
        void server.applySettings();
      }
    }),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Says why the server stopped, once for each time that it does. */
function announceFailures(server: Server): Disposable {
  let previous = server.status.state;
  return server.onDidChange(() => {
    const { state, message = "" } = server.status;
    if (state === "stopped" && previous !== state) {
      notify("error", `Pushdown is not running. ${message}`, {
        Restart: "pushdown.restart",
        "Open Settings": "pushdown.openSettings",
        "Show Log": "pushdown.showLog",
      });
    }
    previous = state;
  });
}
