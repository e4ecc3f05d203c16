// Paths, setting values and the server's messages can come from a workspace, and VS Code reads
// markup in most places that show text. These functions keep such text literal.

/** For notifications and progress, where `[label](command:...)` would become a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** For the status bar and pick lists, where `$(name)` would become an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
