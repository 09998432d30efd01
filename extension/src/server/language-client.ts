// A bundle of its own. It is most of the extension's code, and activation need not wait for it to be read.
import { LanguageClient } from "vscode-languageclient/node";

export { CloseAction, ErrorAction, RevealOutputChannelOn, State } from "vscode-languageclient/node";

/** The library's notices offer no way on, and come so thick that VS Code would hold ours back. */
export class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
