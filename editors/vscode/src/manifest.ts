// package.json is the one list of the languages and settings.
import { activationEvents, contributes } from "../package.json";

export const languageIds = activationEvents.map((event) => event.replace("onLanguage:", ""));

export interface Declaration {
  scope?: string;
  default: unknown;
}

/** The settings, by their names inside the `pushdown` section. */
export const declarations = new Map(
  contributes.configuration
    .flatMap((group) => Object.entries(group.properties) as [string, Declaration][])
    .map(([key, declaration]) => [key.replace("pushdown.", ""), declaration]),
);
