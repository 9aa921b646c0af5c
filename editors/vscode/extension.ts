/** Gives VS Code's Markdown preview the `unfray/markdown-it` plugin, with the user's settings. */

import unfray, { type Options } from "unfray/markdown-it";
import * as vscode from "vscode";

type MarkdownIt = Parameters<typeof unfray>[0];

const SECTION = "unfray.transcript";

export function activate(context: vscode.ExtensionContext) {
  const settings = () => vscode.workspace.getConfiguration().get<Options>(SECTION);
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
