import { EventEmitter, window, workspace } from "vscode";
import { Client, type Host } from "./client";
import type { Cursor } from "./cursor";
import { MenuIntent } from "./intent";
import { findProgram, type Program, run } from "./program";
import { read } from "./settings";
import { Snooze } from "./snooze";
import type { Status } from "./status";
import { messageOf } from "./text";

/** This window's server: its life, and what is known of its state. */
export class Server implements Host {
  private readonly changes = new EventEmitter<void>();
  /** Fires when the status or the snooze changes. */
  readonly onDidChange = this.changes.event;
  readonly log = window.createOutputChannel("Pushdown", { log: true });
  readonly intent = new MenuIntent();
  readonly snooze = new Snooze(() => {
    this.changes.fire();
  });
  status: Status = { state: "starting" };

  private client?: Client;
  private startedWith?: string;
  /** Starts, stops and changes of settings take turns, so that two servers never run at once. */
  private turns = Promise.resolve();

  constructor(private readonly extensionPath: string) {}

  get program(): Program {
    return findProgram(this.extensionPath, workspace.getConfiguration("pushdown"), workspace.getConfiguration("http"));
  }

  get suggestsUnasked(): boolean {
    return ["idle", "loading", "ready"].includes(this.status.state) && !this.snooze.until;
  }

  reportCursor(cursor: Cursor): void {
    if (this.suggestsUnasked) {
      this.client?.sendNotification("pushdown/cursor", cursor).catch((error: unknown) => {
        this.log.warn(messageOf(error));
      });
    }
  }

  setStatus(status: Status): void {
    this.status = status;
    this.changes.fire();
  }

  /** Returns the client once it has started, or throws an error that says why there is none. */
  async connected(): Promise<Client> {
    await this.turns;
    if (!this.client || this.status.state === "stopped") {
      throw new Error(this.status.message ?? "The server is not running.");
    }
    return this.client;
  }

  restart(): Promise<void> {
    return this.inTurn(() => this.replaceClient());
  }

  /** Passes the settings on, or restarts the server if they change what a process cannot. */
  applySettings(): Promise<void> {
    return this.inTurn(async () => {
      if (this.startedWith !== this.launchSettings()) {
        await this.replaceClient();
      } else if (this.client?.needsStop()) {
        await this.client.sendSettings();
      }
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  dispose(): void {
    this.snooze.dispose();
    this.changes.dispose();
  }

  private launchSettings(): string {
    const own = ["server.path", "server.env", "onnxruntime"].map((name) => read(workspace.getConfiguration("pushdown"), name));
    return JSON.stringify([own, workspace.getConfiguration("http").inspect("proxy")?.globalValue]);
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.turns = this.turns.then(work).catch((error: unknown) => {
      this.log.error(messageOf(error));
    });
    return this.turns;
  }

  private async replaceClient(): Promise<void> {
    await this.stopClient();
    this.setStatus({ state: "starting" });
    try {
      this.startedWith = this.launchSettings();
      const program = this.program;
      // A program that is missing, or built for another machine, fails here with a clear cause.
      this.log.info(`Starting ${program.command}: ${(await run(program, ["--version"])).trim()}`);
      this.client = new Client(program, this);
      await this.client.start();
    } catch (error) {
      this.setStatus({ state: "stopped", message: messageOf(error) });
      throw error;
    }
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The library kills a server that does not answer, and rejects.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(messageOf(error));
    });
  }
}
