// Joins the spool to the editor.
"use strict";

const os = require("os");
const path = require("path");
const vscode = require("vscode");
const { Session, verbs } = require("./actions");
const { Listener } = require("./listener");

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const dir = path.resolve(process.env.VSCODE_SENDKEYS_DIR || path.join(os.homedir(), ".vscode-sendkeys"));
  const verbose = !["", "0"].includes(process.env.VSCODE_SENDKEYS_LOG ?? "");
  const log = vscode.window.createOutputChannel("Sendkeys", { log: true });
  const folder = vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? "no folder";

  const listener = new Listener({
    dir,
    name: `${vscode.env.appName} (${folder})`,
    verbs,
    begin: () => new Session(),
    trace: (message) => verbose && log.info(message),
    report(message, answered) {
      log.error(message);
      if (!answered) {
        // A notification turns [text](command:...) into a link that runs the command.
        vscode.window.showWarningMessage(`Sendkeys: ${message}`.replaceAll("](", "] ("));
      }
    },
  });

  const showStatus = () => {
    const status = listener.status();
    vscode.window.showInformationMessage(status.replaceAll("](", "] ("));
    return status;
  };
  context.subscriptions.push(
    { dispose: () => listener.close() },
    log,
    vscode.commands.registerCommand("sendkeys.status", showStatus),
    vscode.commands.registerCommand("sendkeys.takeOver", () => {
      listener.takeOver();
      return showStatus();
    }),
  );
}

module.exports = { activate };
