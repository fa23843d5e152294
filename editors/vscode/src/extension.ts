// This module connects the extension's commands and the language server to VS Code.

import * as vscode from "vscode";

import { Server } from "./server";
import { toggleFollowTyping } from "./settings";
import { openWindow } from "./window";

let runningServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("shaderlive", { log: true });
  const server = new Server(output);
  runningServer = server;
  context.subscriptions.push(
    output,
    // The button above an editor gives that editor's file. The command palette gives none.
    vscode.commands.registerCommand("shaderlive.openWindow", (file?: vscode.Uri) => {
      openWindow(file ?? vscode.window.activeTextEditor?.document.uri, output);
    }),
    vscode.commands.registerCommand("shaderlive.toggleFollowTyping", toggleFollowTyping),
    vscode.commands.registerCommand("shaderlive.restartServer", () => server.restart()),
    vscode.workspace.onDidOpenTextDocument((document) => {
      server.notice(document);
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      server.followSettings(change);
    }),
  );
  for (const document of vscode.workspace.textDocuments) {
    server.notice(document);
  }
}

export async function deactivate(): Promise<void> {
  await runningServer?.stop();
}
