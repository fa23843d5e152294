// This module finds the shaderlive program. It knows nothing of VS Code, so that it can be tested without it.

import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";

export interface Surroundings {
  home: string;
  environment: NodeJS.ProcessEnv;
  /** A relative path starts at this folder. There is none in a workspace that the user does not trust. */
  trustedFolder: string | undefined;
}

/**
 * Returns the absolute path of the program that `setting` names, or undefined if there is no such program.
 * The system's own search is not used, since on Windows it tries the workspace's folder first.
 */
export function findProgram(setting: string, surroundings: Surroundings): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  const places = candidates(setting.trim() || "shaderlive", surroundings);
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isProgram);
}

function candidates(name: string, { home, environment, trustedFolder }: Surroundings): string[] {
  if (path.isAbsolute(name)) {
    return [name];
  }
  if (/^~[/\\]/.test(name)) {
    return [path.join(home, name.slice(2))];
  }
  if (name !== path.basename(name)) {
    return trustedFolder === undefined ? [] : [path.join(trustedFolder, name)];
  }
  // An editor that was started from the desktop often lacks Cargo's folder in its PATH.
  const cargo = path.join(environment.CARGO_HOME ?? path.join(home, ".cargo"), "bin");
  const folders = [...(environment.PATH ?? "").split(path.delimiter), cargo];
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
