/** Gives VS Code's Markdown preview the `unfray/markdown-it` plugin, with the user's settings. */

import unfray, { type Options } from "unfray/markdown-it";
import * as vscode from "vscode";

type MarkdownIt = Parameters<typeof unfray>[0];

const SECTION = "unfray.transcript";
const NAME = /^(abridge|highlight|remoteImages|(prompt|response|head|tail|interrupt)Lines)$/;

export function activate(context: vscode.ExtensionContext) {
  const settings = (): Options => {
    const all = vscode.workspace.getConfiguration().get<Options>(SECTION) ?? {};
    // The plugin refuses an unknown name, and a slip in settings.json must not stop the preview.
    return Object.fromEntries(Object.entries(all).filter(([name]) => NAME.test(name)));
  };
  // The plugin reads this object for each document, so new settings need no reload.
  const options: Options = { ...settings() };
  const listener = vscode.workspace.onDidChangeConfiguration((change) => {
    if (!change.affectsConfiguration(SECTION)) return;
    Object.assign(options, settings());
    vscode.commands.executeCommand("markdown.preview.refresh");
  });
  context.subscriptions.push(listener);
  return { extendMarkdownIt: (md: MarkdownIt) => md.use(unfray, options) };
}
