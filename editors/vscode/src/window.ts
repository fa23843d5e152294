// This module opens shaderlive's window on a file.

import { spawn } from "node:child_process";
import * as path from "node:path";
import * as vscode from "vscode";

import { requireProgram, sharedSettings } from "./settings";

/** The window is a program of its own, which stays open when the editor closes. */
export function openWindow(file: vscode.Uri | undefined, output: vscode.LogOutputChannel): void {
  if (file?.scheme !== "file") {
    void vscode.window.showErrorMessage("shaderlive's window shows a file. Open a shader, or save this one first.");
    return;
  }
  const program = requireProgram();
  if (program === undefined) {
    return;
  }
  // Every path is absolute, so none can pass for an option.
  const includes = sharedSettings().includeDirs.flatMap((folder) => ["--include-dir", folder]);
  const window = spawn(program, [file.fsPath, ...includes], {
    cwd: path.dirname(file.fsPath),
    detached: true,
    shell: false,
    stdio: ["ignore", "ignore", "pipe"],
  });
  window.stderr.setEncoding("utf8").on("data", (text: string) => {
    output.info(text.trimEnd());
  });
  window.on("error", (error) => {
    output.error(error);
  });
  window.on("close", (status) => {
    // Without a status, the window was ended by a signal.
    if (status !== 0 && status !== null) {
      void reportFailure(output);
    }
  });
  window.unref();
}

/** The reason stays in the output, because it may quote the shader, and a notification would make links of that. */
async function reportFailure(output: vscode.LogOutputChannel): Promise<void> {
  if (await vscode.window.showErrorMessage("shaderlive's window ended with an error.", "Show Why")) {
    output.show(true);
  }
}
