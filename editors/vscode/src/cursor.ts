/** Long enough to skip the lines that a held arrow key passes over. */
const restMs = 100;

export interface Cursor {
  textDocument: { uri: string };
  position: { line: number; character: number };
}

/** Reports where the cursor comes to rest on another line, so that the server can read the prompt there ahead of the first key. */
export class CursorRest {
  private last?: Cursor;
  private timer?: NodeJS.Timeout;

  constructor(private readonly report: (cursor: Cursor) => void) {}

  moved(cursor: Cursor): void {
    this.dispose();
    if (cursor.textDocument.uri !== this.last?.textDocument.uri || cursor.position.line !== this.last.position.line) {
      this.timer = setTimeout(() => {
        this.report((this.last = cursor));
      }, restMs);
    }
  }

  /** Typing makes its own requests, which tell the server where the cursor is. */
  typed(cursor: Cursor): void {
    this.dispose();
    this.last = cursor;
  }

  /** A new server, or a newly loaded model, knows no cursor. */
  forget(): void {
    this.last = undefined;
  }

  dispose(): void {
    clearTimeout(this.timer);
  }
}
