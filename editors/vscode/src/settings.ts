import { declarations } from "./manifest";

/** The part of VS Code's WorkspaceConfiguration that is needed to read settings. */
export interface Configuration {
  get(name: string): unknown;
  inspect(name: string): { globalValue?: unknown } | undefined;
}

/**
 * Reads a setting. One of machine scope comes from the user's own settings or is undefined.
 * The scope alone is not enough: VS Code drops `"pushdown.server.path"` from a workspace's
 * settings, but merges in the same value written as `"pushdown": {"server": {"path": ...}}`.
 */
export function read(configuration: Configuration, name: string): unknown {
  return declarations.get(name)?.scope === "machine" ? configuration.inspect(name)?.globalValue : configuration.get(name);
}

const modelSettings = ["model", "device", "threads", "onnxruntime"];

/** Returns the section as the server takes it. To the server "" means its default, which its environment may set. */
export function serverSettings(configuration: Configuration): Record<string, unknown> {
  const names = [...declarations.keys()].filter((name) => !name.startsWith("server."));
  return Object.fromEntries(names.map((name) => [name, read(configuration, name) ?? ""]));
}

/**
 * Returns what the server's first status depends on; it asks for the section afterwards. A workspace's
 * text stays out, since until then the client library shows the server's complaints, links and all.
 */
export function initialSettings(configuration: Configuration): Record<string, unknown> {
  const model = Object.fromEntries(modelSettings.map((name) => [name, read(configuration, name)]));
  return { ...model, enabled: configuration.get("enabled") !== false };
}

/** Returns the flags that give a command of the server the model that the editor uses. */
export function modelFlags(configuration: Configuration): string[] {
  return modelSettings.flatMap((name) => {
    const value = read(configuration, name);
    return value && (typeof value === "string" || typeof value === "number") ? [`--${name}=${value}`] : [];
  });
}
