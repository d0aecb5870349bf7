// What each verb does in the editor.
"use strict";

const path = require("path");
const vscode = require("vscode");
const { createFile, locate } = require("./create");
const { meaningOf } = require("./keys");
const { parseJSON, quote } = require("./lines");

const TERMINAL = "sendkeys";

/** @typedef {import("./lines").Action} Action */

/** @type {vscode.TextDocument | undefined} The last one opened, for when no editor is active. */
let remembered;

/** @type {Map<string, (session: Session, action: Action) => Promise<unknown>>} */
const VERBS = new Map(
  Object.entries({
    create: (session, { payload, body }) => session.create(payload, body),
    open: (session, { payload }) => session.open(payload),
    cmd: (session, { payload }) => session.command(payload),
    type: (session, { payload }) => session.type(payload),
    insert: (session, { payload }) => session.insert(payload),
    goto: (session, { payload }) => session.goTo(payload),
    def: (session, { payload }) => session.definition(payload),
    ctrlclick: (session, { payload }) => session.definition(payload),
    run: (_, { payload }) => runInTerminal(payload),
    save: (session, { payload }) => session.save(payload),
    key: (session, { payload }) => session.key(payload),
  }),
);

const verbs = [...VERBS.keys()];

/** Runs the lines of one file. */
class Session {
  /** @type {vscode.TextDocument | undefined} What this file opened: it stays the target if the user clicks elsewhere. */
  #target;
  /** The line of a failed open or create. Edits meant for that file must not land in another. */
  #lostAt = 0;

  /** @param {Action} action */
  async run(action) {
    const opens = action.verb === "open" || action.verb === "create";
    if (opens) this.#lostAt = action.line;
    if (action.error) throw new Error(action.error);
    const verb = VERBS.get(action.verb);
    if (!verb) throw new Error(`unknown verb ${quote(action.verb)}; the verbs are ${verbs.join(", ")}`);
    const value = await verb(this, action);
    if (opens) this.#lostAt = 0;
    return plain(value);
  }

  /**
   * @param {string} name
   * @param {string} body
   */
  async create(name, body) {
    const { root, file } = locate(roots(), name);
    const uri = vscode.Uri.file(file);
    if (body && loaded(uri)?.isDirty) throw new Error(`${quote(name)} has unsaved changes, and create never overwrites`);
    createFile(root, file, body);
    await this.#show(uri);
  }

  /** @param {string} name */
  async open(name) {
    if (name === "") throw new Error("open takes a path");
    if (!path.isAbsolute(name) && roots().length === 0) throw new Error("this window has no folder open");
    await this.#show(vscode.Uri.file(path.resolve(roots()[0] ?? "", name)));
  }

  /** @param {string} payload A command id, then maybe a JSON array of arguments. */
  async command(payload) {
    const [, id, json] = /^(\S+)\s*(.*)$/s.exec(payload.trim()) ?? [];
    if (!id) throw new Error("cmd takes a command id");
    const args = json ? parseJSON(json) : [];
    if (!Array.isArray(args)) throw new Error(`the arguments of a command are a JSON array, not ${quote(json)}`);
    return this.#execute(id, args);
  }

  /** @param {string} text */
  async type(text) {
    const editor = await this.#focus();
    const { selection, document: { version } } = editor;
    await vscode.commands.executeCommand("type", { text });
    const unmoved = editor.document.version === version && editor.selection.isEqual(selection);
    if (text && unmoved && !vscode.window.state.focused) {
      throw new Error("nothing was typed, because the window has no keyboard focus; use insert");
    }
  }

  /** @param {string} text */
  async insert(text) {
    const editor = await this.#editor();
    const applied = await editor.edit((edit) => editor.selections.forEach(({ active }) => edit.insert(active, text)));
    if (!applied) throw new Error(`${editor.document.fileName} did not take the text`);
  }

  /** @param {string} place line[:column], from 1. */
  async goTo(place) {
    const [, line, column = "1"] = /^\s*([1-9]\d{0,8})(?::([1-9]\d{0,8}))?\s*$/.exec(place) ?? [];
    if (!line) throw new Error(`expected line or line:column, counted from 1, not ${quote(place)}`);
    const editor = await this.#editor();
    moveCursor(editor, editor.document.validatePosition(new vscode.Position(Number(line) - 1, Number(column) - 1)));
  }

  /**
   * Goes to the first definition itself: revealDefinition returns nothing, and only peeks if there are several.
   * @param {string} place Empty for the cursor.
   */
  async definition(place) {
    if (place) await this.goTo(place);
    const { document, selection } = await this.#editor();
    /** @type {(vscode.Location | vscode.LocationLink)[]} */
    const found = await vscode.commands.executeCommand("vscode.executeDefinitionProvider", document.uri, selection.active);
    const locations = found.map((item) =>
      "targetUri" in item
        ? { uri: item.targetUri, range: item.targetSelectionRange ?? item.targetRange }
        : { uri: item.uri, range: item.range },
    );
    if (locations.length > 0) moveCursor(await this.#show(locations[0].uri), locations[0].range.start);
    return locations;
  }

  /** @param {string} payload */
  async save(payload) {
    if (payload.trim()) throw new Error("save takes no path; open the file first");
    const document = this.#document();
    if (document.isUntitled) throw new Error("the editor has no file to save to; use create");
    if (document.isDirty && !(await document.save())) throw new Error(`${document.fileName} was not saved`);
  }

  /** @param {string} chord */
  async key(chord) {
    const meaning = meaningOf(chord);
    if ("text" in meaning) return this.type(meaning.text);
    const [first] = meaning.commands;
    if (first === "workbench.action.files.save") return this.save("");
    if (!first.startsWith("workbench.")) await this.#focus();
    for (const id of meaning.commands) await this.#execute(id, []);
  }

  /**
   * @param {string} id
   * @param {unknown[]} args
   */
  #execute(id, args) {
    this.#target = undefined; // a command may well change editors
    return vscode.commands.executeCommand(id, ...args);
  }

  /** @param {vscode.Uri} uri */
  async #show(uri) {
    const earlier = loaded(uri);
    const editor = await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(uri), { preview: false });
    // The editor learns late that a file has changed on disk, and then refuses to save an edit of the old text.
    if (earlier && !earlier.isDirty && vscode.window.activeTextEditor?.document === earlier) {
      await vscode.commands.executeCommand("workbench.action.files.revert");
    }
    this.#target = remembered = editor.document;
    return editor;
  }

  #document() {
    if (this.#lostAt) throw new Error(`not run, because line ${this.#lostAt} did not open its file`);
    const document = [this.#target, vscode.window.activeTextEditor?.document, remembered].find(
      (candidate) => candidate && !candidate.isClosed && candidate.uri.scheme !== "output",
    );
    if (!document) throw new Error("no file is open; use open or create first");
    return document;
  }

  async #editor() {
    const document = this.#document();
    const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
    return editors.find((editor) => editor?.document === document) ?? vscode.window.showTextDocument(document);
  }

  // Typing goes nowhere while the terminal or a side bar has the focus.
  async #focus() {
    const { document, viewColumn } = await this.#editor();
    return vscode.window.showTextDocument(document, viewColumn);
  }
}

/** @param {vscode.Uri} uri */
function loaded(uri) {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

function roots() {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/**
 * @param {vscode.TextEditor} editor
 * @param {vscode.Position} position
 */
function moveCursor(editor, position) {
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

/** @param {string} command */
async function runInTerminal(command) {
  const terminal =
    vscode.window.terminals.find(({ name, exitStatus }) => name === TERMINAL && !exitStatus) ??
    vscode.window.createTerminal(TERMINAL);
  terminal.show(true);
  await terminal.processId;
  terminal.sendText(command);
}

/**
 * Turns a command's value into JSON data. A value that has no such form is left out: the command did succeed.
 * @param {unknown} value
 * @returns {unknown}
 */
function plain(value) {
  /** @type {(this: Record<string, unknown>, key: string, converted: unknown) => unknown} */
  function replace(key, converted) {
    const original = this[key];
    if (original instanceof vscode.Uri) return original.toString();
    if (original instanceof vscode.Range) return { start: original.start, end: original.end };
    return converted;
  }
  try {
    return JSON.parse(JSON.stringify(value, replace));
  } catch {
    return undefined;
  }
}

module.exports = { Session, verbs };
