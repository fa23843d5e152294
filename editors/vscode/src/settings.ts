// This module reads the extension's settings, and tells the user when they lead to no program.

import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

import { findProgram } from "./program";

export const SECTION = "shaderlive";

function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

function firstFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}

/** Returns the settings that the server and the window need, with each folder made absolute. */
export function sharedSettings(): { followTyping: boolean; includeDirs: string[] } {
  const folders = configuration().get<string[]>("includeDirs", []);
  return {
    followTyping: configuration().get<boolean>("followTyping", false),
    includeDirs: folders.map((folder) => path.resolve(firstFolder() ?? homedir(), folder)),
  };
}

/** Changes the setting where it takes effect: in the workspace if that has a value, and otherwise for the user. */
export async function toggleFollowTyping(): Promise<void> {
  const follows = !sharedSettings().followTyping;
  const isInWorkspace = configuration().inspect("followTyping")?.workspaceValue !== undefined;
  const target = isInWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await configuration().update("followTyping", follows, target);
  const message = follows ? "The picture follows your typing." : "The picture changes when you save.";
  vscode.window.setStatusBarMessage(message, 4000);
}

/** Returns the program's absolute path, or says that it is missing and returns undefined. */
export function requireProgram(): string | undefined {
  // VS Code leaves an untrusted workspace's value out, because package.json lists this setting as restricted.
  const setting = configuration().get<string>("path", "");
  const trustedFolder = vscode.workspace.isTrusted ? firstFolder() : undefined;
  const program = findProgram(setting, { home: homedir(), environment: process.env, trustedFolder });
  if (program === undefined) {
    void reportMissingProgram(setting);
  }
  return program;
}

async function reportMissingProgram(setting: string): Promise<void> {
  const message =
    setting.trim() === ""
      ? 'The shaderlive program was not found. Run "cargo install --locked --path ." in its source folder, or set its path.'
      : `The setting shaderlive.path is "${setting}", but there is no such program.`;
  const choice = await vscode.window.showErrorMessage(message, "Set the Path", "Try Again");
  if (choice === "Set the Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.path`);
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand("shaderlive.restartServer");
  }
}
