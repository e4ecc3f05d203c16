import { commands, window } from "vscode";
import { withoutLinks } from "./text";

const show = { info: window.showInformationMessage, warning: window.showWarningMessage, error: window.showErrorMessage };

export type Severity = keyof typeof show;

/** Shows a message as plain text. `buttons` maps each label to the command that it runs. */
export function notify(severity: Severity, message: string, buttons: Record<string, string> = {}): void {
  void show[severity](withoutLinks(message), ...Object.keys(buttons)).then((label) => {
    const command = label && buttons[label];
    return command && commands.executeCommand(command);
  });
}
