import { ProgressLocation, window } from "vscode";
import type { ProgressToken, WorkDoneProgressBegin, WorkDoneProgressEnd, WorkDoneProgressReport } from "vscode-languageclient/node";
import { withoutLinks } from "./text";

type Event = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

interface Task {
  report: (event: WorkDoneProgressBegin | WorkDoneProgressReport) => void;
  end: () => void;
}

/**
 * Shows the server's cancellable work, a download or a code action, as a notification with a bar and
 * a Cancel button, which the client library would hide. Loading a model shows in the status bar alone.
 */
export class ProgressNotifications {
  private readonly tasks = new Map<ProgressToken, Task>();

  constructor(private readonly cancel: (token: ProgressToken) => void) {}

  handle(token: ProgressToken, event: Event): void {
    if (event.kind === "end") {
      this.tasks.get(token)?.end();
      this.tasks.delete(token);
      return;
    }
    if (event.kind === "begin" && event.cancellable) {
      this.open(token, event.title);
    }
    this.tasks.get(token)?.report(event);
  }

  endAll(): void {
    for (const token of this.tasks.keys()) {
      this.handle(token, { kind: "end" });
    }
  }

  private open(token: ProgressToken, title: string): void {
    const options = { location: ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    void window.withProgress(options, (progress, cancellation) => {
      cancellation.onCancellationRequested(() => {
        this.cancel(token);
      });
      let shown = 0;
      const report: Task["report"] = ({ message = "", percentage }) => {
        const increment = percentage === undefined ? undefined : percentage - shown; // Negative when the next step begins.
        shown = percentage ?? shown;
        progress.report({ message: withoutLinks(percentage === undefined ? message : `${message}, ${percentage}%`), increment });
      };
      return new Promise<void>((end) => this.tasks.set(token, { report, end }));
    });
  }
}
