import { ConfigurationTarget, type Disposable, type Memento, type QuickPickItem, window, workspace } from "vscode";
import { ExecuteCommandRequest, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { notify } from "./notify";
import { parseModels, run } from "./program";
import type { Server } from "./server";
import { downloadOffer } from "./status";
import { messageOf, withoutIcons } from "./text";

const declinedKey = "downloadDeclined";

/** Offers the download when the model is missing: once in a window, and never after "Don't Ask Again". */
export function offerDownload(server: Server, memory: Memento): Disposable {
  const listener = server.onDidChange(() => {
    if (server.status.state === "missing" && !memory.get(declinedKey)) {
      listener.dispose();
      notify("info", downloadOffer(server.status), {
        Download: "pushdown.download",
        "Choose Another": "pushdown.chooseModel",
        "Don't Ask Again": "pushdown.declineDownload",
      });
    }
  });
  return listener;
}

export async function declineDownload(memory: Memento): Promise<void> {
  await memory.update(declinedKey, true);
}

/** Downloads a model, by default the configured one, and reports whether it is now installed. */
export async function download(server: Server, model?: string): Promise<boolean> {
  const client = await server.connected();
  try {
    await client.sendRequest(ExecuteCommandRequest.type, { command: "pushdown.server.download", arguments: model ? [model] : [] });
  } catch (error) {
    if (!(error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)) {
      notify("error", `The download failed: ${messageOf(error)}`, { "Choose Model": "pushdown.chooseModel" });
    }
    return false;
  }
  notify("info", "The model is installed. Suggestions appear as you type, and Tab accepts one.");
  return true;
}

interface Choice extends QuickPickItem {
  /** Returns the value for the setting, or undefined to leave it. */
  take: () => Promise<string | undefined>;
}

export async function chooseModel(server: Server): Promise<void> {
  const downloaded = async (name: string | undefined): Promise<string | undefined> =>
    name && (await download(server, name)) ? name : undefined;
  const listed = parseModels(await run(server.program, ["models"])).map(
    ({ name, installed, size, notes }): Choice => ({
      label: `$(${name === server.status.model && installed ? "check" : installed ? "blank" : "cloud-download"}) ${withoutIcons(name)}`,
      description: size,
      detail: notes,
      take: async () => (installed ? name : downloaded(name)),
    }),
  );
  const others: Choice[] = [
    { label: "$(folder) A folder…", detail: "With config.json, tokenizer.json and safetensors weights. Needs no network", take: askForFolder },
    { label: "$(cloud-download) Another from Hugging Face…", take: async () => downloaded(await askForId()) },
  ];
  const choice = await window.showQuickPick([...listed, ...others], { title: "Pushdown: Choose Model" });
  const model = await choice?.take();
  if (model) {
    await workspace.getConfiguration("pushdown").update("model", model, ConfigurationTarget.Global);
  }
}

async function askForFolder(): Promise<string | undefined> {
  const folders = await window.showOpenDialog({ canSelectFiles: false, canSelectFolders: true, openLabel: "Use Model" });
  return folders?.[0]?.fsPath;
}

async function askForId(): Promise<string | undefined> {
  return (await window.showInputBox({ title: "Model to download from Hugging Face", placeHolder: "owner/name" }))?.trim();
}
