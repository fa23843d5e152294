import { deepEqual, equal } from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, test } from "node:test";

import { findProgram } from "../src/program";

const home = mkdtempSync(path.join(tmpdir(), "my home "));
after(() => {
  rmSync(home, { recursive: true });
});

function write(name: string, mode = 0o755): string {
  const file = path.join(home, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, "", { mode });
  return file;
}

function find(setting: string, folders: string[] = [], trustedFolder?: string): string | undefined {
  return findProgram(setting, { home, environment: { PATH: folders.join(path.delimiter) }, trustedFolder });
}

const installed = write(".cargo/bin/shaderlive");
const onPath = write("bin/shaderlive");
const inWorkspace = write("workspace/shaderlive");
const workspace = path.dirname(inWorkspace);

void test("PATH comes before Cargo's folder, and a file that cannot run is passed over", () => {
  const notes = path.dirname(write("notes/shaderlive", 0o644));
  equal(find("", [notes, path.dirname(onPath)]), onPath);
  equal(find("", [notes]), installed);
});

void test("a path in the setting is taken as it is, with no search behind it", () => {
  equal(find(onPath), onPath);
  equal(find("~/bin/shaderlive"), onPath);
  equal(find(path.join(home, "missing", "shaderlive")), undefined);
  equal(find(workspace), undefined);
});

void test("a workspace's own program runs only if the workspace is trusted and the setting names it", () => {
  const start = process.cwd();
  process.chdir(workspace);
  const found = [find("", [".", ""], workspace), find("./shaderlive"), find("./shaderlive", [], workspace)];
  process.chdir(start);
  deepEqual(found, [installed, undefined, inWorkspace]);
});
