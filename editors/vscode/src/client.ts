import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { InlineCompletionTriggerKind, type LogOutputChannel, workspace } from "vscode";
import {
  CloseAction,
  type CompletionParams,
  CompletionRequest,
  CompletionTriggerKind,
  DidChangeConfigurationNotification,
  type ErrorHandler,
  type InitializeParams,
  LanguageClient,
  MessageType,
  type Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
  WorkDoneProgressCancelNotification,
} from "vscode-languageclient/node";
import type { MenuIntent } from "./intent";
import { languageIds } from "./manifest";
import { notify } from "./notify";
import type { Program } from "./program";
import { ProgressNotifications } from "./progress";
import { initialSettings, serverSettings } from "./settings";
import type { Snooze } from "./snooze";
import type { Status } from "./status";

/** Other schemes hold copies, such as the old side of a diff. */
export const documentSelector = ["file", "untitled", "vscode-notebook-cell"].flatMap((scheme) =>
  languageIds.map((language) => ({ scheme, language })),
);

/** What a client shares with the rest of the extension. */
export interface Host {
  log: LogOutputChannel;
  intent: MenuIntent;
  snooze: Snooze;
  setStatus(status: Status): void;
}

const currentSettings = (): Record<string, unknown> => serverSettings(workspace.getConfiguration("pushdown"));

/** The connection to one `pushdown serve`, which it starts again after a crash. */
export class Client extends LanguageClient {
  private readonly progress = new ProgressNotifications((token) => {
    void this.sendNotification(WorkDoneProgressCancelNotification.type, { token });
  });

  constructor(program: Program, host: Host) {
    super("pushdown", "Pushdown", { ...program, args: ["serve"] }, {
      documentSelector,
      initializationOptions: () => initialSettings(workspace.getConfiguration("pushdown")),
      outputChannel: host.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      stdioOptions: { stdout: logLines, stderr: logLines },
      middleware: middleware(host),
    });
    this.middleware.handleWorkDoneProgress = (token, event, next) => {
      this.progress.handle(token, event);
      if (event.kind === "end") {
        next(token, event); // The library forgets the token.
      }
    };
    this.clientOptions.errorHandler = this.crashHandler(host);
    this.onNotification("pushdown/status", (status: Status) => {
      if (this.state !== State.Stopped) {
        host.setStatus(status);
      }
    });
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      notify(type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "info", message);
    });
    this.onDidChangeState(({ newState }) => {
      if (newState !== State.Running) {
        this.progress.endAll();
      }
    });
  }

  async sendSettings(): Promise<void> {
    await this.sendNotification(DidChangeConfigurationNotification.type, { settings: { pushdown: currentSettings() } });
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { pushdown: { offersDownload: true, selectsPlaceholder: true, reportsCursor: true } };
    // Settings are sent when they change. Registered for them, the server would hear of every other extension's too.
    delete params.capabilities.workspace?.didChangeConfiguration;
    // VS Code applies a resolved edit whatever has been typed meanwhile. One that comes by
    // workspace/applyEdit is checked against the document's version.
    delete params.capabilities.textDocument?.codeAction?.resolveSupport;
  }

  /** Keeps the library's policy, which gives up after five crashes in three minutes, and replaces its messages. */
  private crashHandler(host: Host): ErrorHandler {
    const policy = this.createDefaultErrorHandler();
    return {
      error: policy.error.bind(policy),
      closed: async () => {
        const { action } = await policy.closed();
        host.setStatus(
          action === CloseAction.Restart
            ? { state: "starting" }
            : { state: "stopped", message: "The server crashed again and again, so it was not restarted. The log says why." },
        );
        return { action, handled: true };
      },
    };
  }
}

function middleware({ intent, snooze }: Host): Middleware {
  return {
    workspace: {
      configuration: ({ items }) => items.map(({ section }) => (section === "pushdown" ? currentSettings() : null)),
    },
    provideInlineCompletionItems: (document, position, context, token, next) =>
      snooze.until && context.triggerKind === InlineCompletionTriggerKind.Automatic ? [] : next(document, position, context, token),
    sendRequest: (type, params, token, next) => {
      if (typeof type === "string" || type.method !== CompletionRequest.method) {
        return next(type, params, token);
      }
      const refill = (params as CompletionParams).context?.triggerKind === CompletionTriggerKind.TriggerForIncompleteCompletions;
      return next(type, params && { ...params, invoked: intent.wasAsked(refill, performance.now()) }, token);
    },
  };
}

/** The server logs to standard error, every line of which the library would mark as an error. */
function logLines(input: Readable, log: LogOutputChannel): void {
  createInterface({ input }).on("line", (line) => {
    log.info(line);
  });
}
