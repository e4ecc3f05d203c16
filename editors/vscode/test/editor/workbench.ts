import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { version } from "../../package.json";

const patienceMs = 60_000;

const quietSettings = {
  "chat.disableAIFeatures": true,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "workbench.enableExperiments": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Retries a check until it passes, for what gives no event. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; ) {
    try {
      return await check();
    } catch {
      await setTimeout(100);
    }
  }
  return check();
}

function findTool(variable: string, name: string): string {
  const path = process.env[variable] ?? process.env.PATH?.split(delimiter).map((dir) => join(dir, name)).find(existsSync);
  if (!path) {
    throw new Error(`${name} is not on PATH: install it, or name it in ${variable}`);
  }
  return path;
}

/** conda-forge's launcher takes any Node from PATH, so its own is called instead. */
function codeServerCommand(): [string, ...string[]] {
  const launcher = realpathSync(findTool("CODE_SERVER", "code-server"));
  const entry = join(launcher, "../../share/code-server/out/node/entry.js");
  return existsSync(entry) ? [join(dirname(launcher), "node"), entry] : [launcher];
}

/** Real VS Code: code-server on loopback with the built .vsix, in Chromium. Its workspace is not trusted. */
export class Workbench {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "pushdown-vscode-")));
  readonly workspace = join(this.root, "project");
  page!: Page;
  private codeServer?: ChildProcess;
  private browser?: Browser;

  write(path: string, content: string | object): void {
    const file = resolve(this.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  }

  /** Replaces the user's settings on the remote side, where the extension runs. */
  configure(settings: object): void {
    this.write("../data/Machine/settings.json", settings);
  }

  async start(env: NodeJS.ProcessEnv, userSettings: object = {}): Promise<void> {
    this.write("../data/User/settings.json", { ...quietSettings, ...userSettings });
    this.write("../config.yaml", "auth: none\n");
    const vsix = resolve(process.env.PUSHDOWN_VSIX ?? `../../dist/pushdown-${version}-${process.platform}-${process.arch}.vsix`);
    if (!existsSync(vsix)) {
      throw new Error(`there is no ${vsix}: build it with \`go run ./cmd/package\``);
    }
    const [program, ...args] = codeServerCommand();
    args.push(`--config=${this.root}/config.yaml`, `--user-data-dir=${this.root}/data`, `--extensions-dir=${this.root}/extensions`);
    env = { PATH: process.env.PATH, HOME: this.root, EXTENSIONS_GALLERY: "{}", ...env };
    execFileSync(program, [...args, "--install-extension", vsix], { env });

    args.push("--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy");
    const codeServer = (this.codeServer = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "inherit"] }));
    process.once("SIGINT", () => void this.stop().finally(() => process.exit(130)));
    const address = await new Promise<string>((listening, failed) => {
      createInterface(codeServer.stdout).on("line", (line) => {
        const url = /listening on (http:\S+)/.exec(line)?.[1];
        if (url) {
          listening(url);
        }
      });
      codeServer.once("exit", () => {
        failed(new Error("code-server exited"));
      });
    });
    this.browser = await chromium.launch({
      executablePath: findTool("CHROMIUM", "chromium"),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1000, height: 620 } });
    this.page.setDefaultTimeout(patienceMs);
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.workspace)}`);
    await this.page.locator(".explorer-item").first().waitFor();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.codeServer?.pid && this.codeServer.exitCode === null) {
      const exited = once(this.codeServer, "exit");
      process.kill(-this.codeServer.pid, "SIGKILL");
      await exited;
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  get statusItem(): Locator {
    return this.page.locator('[id="pushdown.pushdown.status"]');
  }

  get ghost(): Locator {
    return this.page.locator(".ghost-text-decoration, .ghost-text").first();
  }

  async status(text: string | RegExp): Promise<void> {
    await this.statusItem.filter({ hasText: text }).waitFor();
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-list-item").filter({ hasText: text });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Takes an entry of one of Pushdown's pick lists. */
  async pick(text: string): Promise<void> {
    await this.page.locator(".quick-input-title").filter({ hasText: "Pushdown" }).waitFor();
    await this.choose("", text);
  }

  async command(title: string): Promise<void> {
    await this.press("F1");
    await this.choose(">", title);
  }

  private async choose(prefix: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(prefix + text);
    await this.page.locator(".quick-input-list .monaco-list-row.focused").filter({ hasText: text }).waitFor();
    await this.press("Enter");
  }

  async open(name: string): Promise<void> {
    await this.page.locator(".explorer-item").filter({ hasText: name }).click();
    await this.page.locator(".tab.active").filter({ hasText: name }).waitFor();
  }

  /** Opens a text file with the cursor at the end of a line, counted from 1. */
  async edit(name: string, line: number): Promise<void> {
    await this.open(name);
    await this.page.locator(`.monaco-editor[data-uri$="/${name}"] .view-lines`).click();
    await this.press("Control+Home", ...Array<string>(line - 1).fill("ArrowDown"), "End");
  }

  /** Saves the active file until its text on disk passes the check, and returns the text. */
  saved(name: string, check: (text: string) => void): Promise<string> {
    return eventually(async () => {
      await this.press("Control+s");
      const text = readFileSync(join(this.workspace, name), "utf8");
      check(text);
      return text;
    });
  }

  /** The servers that run from this installation of the extension. */
  serverIds(): number[] {
    const isServer = (id: string): boolean => {
      try {
        const [program = "", command] = readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0");
        return program.startsWith(`${this.root}/`) && command === "serve";
      } catch {
        return false;
      }
    };
    return readdirSync("/proc").filter(isServer).map(Number);
  }
}
