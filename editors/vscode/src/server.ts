// This module runs `shaderlive lsp` for as long as the editor is open.

import { execFile } from "node:child_process";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";

import { SECTION, requireProgram, sharedSettings } from "./settings";

/** Opening one of these starts the server. */
const SHADERS_AND_PRESETS = [
  { scheme: "file", language: "wgsl" },
  { scheme: "untitled", language: "wgsl" },
  { scheme: "file", pattern: "**/*.{wgsl,glsl,frag,fsh,glslf,shader,cginc}" },
  { scheme: "file", pattern: "**/presets/**/*.json" },
];

/** These may be shaders too, which the server tells by their text. Most are not, so they do not start it. */
const POSSIBLE_SHADERS = [{ scheme: "file", pattern: "**/*.{json,fs,vs,hlsl}" }];

function hasServer(program: string): Promise<boolean> {
  return new Promise((resolve) => {
    execFile(program, ["help", "lsp"], { timeout: 30_000 }, (error) => {
      resolve(error === null);
    });
  });
}

export class Server {
  private client: LanguageClient | undefined;
  private isWanted = false;
  /** Each start or stop waits for the one before it. */
  private lastChange: Promise<void> = Promise.resolve();

  constructor(private readonly output: vscode.LogOutputChannel) {}

  /** Starts the server at the first document that needs it. */
  notice(document: vscode.TextDocument): void {
    if (!this.isWanted && vscode.languages.match(SHADERS_AND_PRESETS, document) > 0) {
      void this.restart();
    }
  }

  restart(): Promise<void> {
    this.isWanted = true;
    return this.enqueue(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.stopClient());
  }

  followSettings(change: vscode.ConfigurationChangeEvent): void {
    if (this.isWanted && change.affectsConfiguration(`${SECTION}.path`)) {
      void this.restart();
    } else if (change.affectsConfiguration(SECTION)) {
      void this.enqueue(async () => {
        const settings = { [SECTION]: sharedSettings() };
        await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
      });
    }
  }

  private enqueue(change: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange.then(change).catch((error: unknown) => {
      this.output.error(String(error));
    });
    return this.lastChange;
  }

  private async startClient(): Promise<void> {
    const command = requireProgram();
    if (command === undefined) {
      return;
    }
    // Otherwise the client would try five times, and report each broken pipe.
    if (!(await hasServer(command))) {
      void vscode.window.showErrorMessage(`"${command}" has no language server. Install a newer shaderlive.`);
      return;
    }
    const options = {
      documentSelector: [...SHADERS_AND_PRESETS, ...POSSIBLE_SHADERS],
      // This is called again when the client restarts a server that has ended.
      initializationOptions: sharedSettings,
      outputChannel: this.output,
    };
    this.client = new LanguageClient(SECTION, "shaderlive", { command, args: ["lsp"] }, options);
    await this.client.start();
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose();
    }
  }
}
