/** A pause in automatic ghost text, for this window. */
export class Snooze {
  private end?: Date;
  private timer?: NodeJS.Timeout;

  constructor(private readonly changed: () => void) {}

  /** The clock decides, since timers stand still while the machine sleeps. */
  get until(): Date | undefined {
    return this.end && this.end.getTime() > Date.now() ? this.end : undefined;
  }

  start(minutes: number): void {
    clearTimeout(this.timer);
    this.end = new Date(Date.now() + minutes * 60_000);
    this.timer = setTimeout(() => {
      this.stop();
    }, minutes * 60_000);
    this.changed();
  }

  stop(): void {
    this.dispose();
    this.end = undefined;
    this.changed();
  }

  dispose(): void {
    clearTimeout(this.timer);
  }
}
