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

/** Returns the section as the server takes it. What is unset stays out, so that the server's environment counts. */
export function serverSettings(configuration: Configuration): Record<string, unknown> {
  const names = [...declarations.keys()].filter((name) => !name.startsWith("server."));
  return Object.fromEntries(names.map((name) => [name, read(configuration, name)] as const).filter(([, value]) => value !== undefined));
}

/** Returns the flags that give a command of the server the model that the editor uses. */
export function modelFlags(configuration: Configuration): string[] {
  return ["model", "device", "threads", "onnxruntime"].flatMap((name) => {
    const value = read(configuration, name);
    return value && (typeof value === "string" || typeof value === "number") ? [`--${name}=${value}`] : [];
  });
}
