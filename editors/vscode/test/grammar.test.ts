import { deepEqual, equal, ok } from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { OnigScanner, OnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, Registry, parseRawGrammar } from "vscode-textmate";

const GRAMMAR = "syntaxes/wgsl.tmLanguage.json";
const SHADERS = "../../shaders";

/** This is the tokenizer that VS Code itself uses. */
const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: (patterns) => new OnigScanner(patterns),
    createOnigString: (text) => new OnigString(text),
  })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR)),
});

/** Returns the innermost scope of each token of `text`, by the token's text. */
async function scopesOf(text: string): Promise<Map<string, string | undefined>> {
  const grammar = await registry.loadGrammar("source.wgsl");
  ok(grammar);
  const scopes = new Map<string, string | undefined>();
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1)?.replace(/\.wgsl$/, ""));
    }
    state = ruleStack;
  }
  return scopes;
}

async function expectScopes(text: string, expected: Record<string, string>): Promise<void> {
  const scopes = await scopesOf(text);
  deepEqual(Object.fromEntries(Object.keys(expected).map((token) => [token, scopes.get(token)])), expected);
}

void test("code and includes", () =>
  expectScopes("#include <noise>\n@fragment fn größe(p: Surface) -> vec4f { return mix(x2, .5e-3f, 0x1Fu); }", {
    "#include": "keyword.control.directive.include",
    "<noise>": "string.quoted.other.include",
    "@fragment": "storage.modifier.attribute",
    größe: "entity.name.function",
    Surface: "entity.name.type",
    vec4f: "support.type",
    return: "keyword.control",
    mix: "entity.name.function",
    x2: "variable.other",
    ".5e-3f": "constant.numeric",
    "0x1Fu": "constant.numeric",
  }));

void test("annotations stand out from the rest of a comment", () =>
  expectScopes('// Ask me@example.org @default((#f80, 2), soft) @image("a (1).png") @log at last', {
    "Ask me@example.org": "comment.line.double-slash",
    "@default": "storage.type.annotation",
    "#f80": "constant.numeric.color",
    soft: "variable.parameter",
    '"a (1).png"': "string.quoted.double",
    "@log": "storage.type.annotation",
    "at last": "comment.line.double-slash",
  }));

void test("comments nest, and a half-typed annotation ends with its comment", () =>
  expectScopes("/* /* */ inside @range((0 */ first // @range((0,\nsecond", {
    inside: "comment.block",
    first: "variable.other",
    second: "variable.other",
  }));

void test("no example leaves a comment or a bracket open", async () => {
  const names = readdirSync(SHADERS).filter((name) => name.endsWith(".wgsl"));
  ok(names.length > 10);
  for (const name of names) {
    const scopes = await scopesOf(`${readFileSync(path.join(SHADERS, name), "utf8")}\nthe_end`);
    equal(scopes.get("the_end"), "variable.other", name);
  }
});
