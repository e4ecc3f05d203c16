/** VS Code holds back its automatic menu for up to 750 ms after a key, while it waits for ghost text. */
const typingMs = 1500;

/**
 * Tells a menu that the user asked for from one that typing opened. VS Code reports both as
 * invoked, so the extension's own command marks the first kind. A menu that opens well after
 * the last edit was asked for too, by a key that is bound to VS Code's own command.
 */
export class MenuIntent {
  private editedAt = -Infinity;
  private commanded = false;
  private asked = false;

  edited(now: number): void {
    this.editedAt = now;
    this.commanded = false; // The command makes no request if a menu opened just before it.
  }

  command(): void {
    this.commanded = true;
  }

  /** Judges a request. One that refills an open menu shares the verdict of the request that opened it. */
  wasAsked(refill: boolean, now: number): boolean {
    if (!refill || this.commanded) {
      this.asked = this.commanded || now - this.editedAt > typingMs;
    }
    this.commanded = false;
    return this.asked;
  }
}
