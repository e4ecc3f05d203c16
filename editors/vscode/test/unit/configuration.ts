import { declarations } from "../../src/manifest";
import type { Configuration } from "../../src/settings";

/** A configuration in which the workspace overrides every setting, whatever its scope. */
export function configuration(user: Record<string, unknown> = {}, workspace: Record<string, unknown> = {}): Configuration {
  return {
    get: (name) => workspace[name] ?? user[name] ?? declarations.get(name)?.default,
    inspect: (name) => ({ globalValue: user[name] }),
  };
}
