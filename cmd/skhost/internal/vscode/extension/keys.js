// Chords as commands. An extension cannot press keys, so these are VS Code's default bindings.
"use strict";

const { quote } = require("./lines");

// Modifiers stand in the order ctrl, alt, shift. Cmd counts as ctrl, so one line works on every system.
const COMMANDS = new Map(
  Object.entries({
    tab: "tab",
    "shift+tab": "outdent",
    backspace: "deleteLeft",
    delete: "deleteRight",
    "ctrl+backspace": "deleteWordLeft",
    "ctrl+delete": "deleteWordRight",
    up: "cursorUp",
    down: "cursorDown",
    left: "cursorLeft",
    right: "cursorRight",
    home: "cursorHome",
    end: "cursorEnd",
    pageup: "cursorPageUp",
    pagedown: "cursorPageDown",
    "shift+up": "cursorUpSelect",
    "shift+down": "cursorDownSelect",
    "shift+left": "cursorLeftSelect",
    "shift+right": "cursorRightSelect",
    "shift+home": "cursorHomeSelect",
    "shift+end": "cursorEndSelect",
    "ctrl+home": "cursorTop",
    "ctrl+end": "cursorBottom",
    "ctrl+left": "cursorWordLeft",
    "ctrl+right": "cursorWordEndRight",
    "alt+up": "editor.action.moveLinesUpAction",
    "alt+down": "editor.action.moveLinesDownAction",
    "ctrl+a": "editor.action.selectAll",
    "ctrl+c": "editor.action.clipboardCopyAction",
    "ctrl+x": "editor.action.clipboardCutAction",
    "ctrl+v": "editor.action.clipboardPasteAction",
    "ctrl+z": "undo",
    "ctrl+y": "redo",
    "ctrl+shift+z": "redo",
    "ctrl+d": "editor.action.addSelectionToNextFindMatch",
    "ctrl+shift+k": "editor.action.deleteLines",
    "ctrl+/": "editor.action.commentLine",
    "ctrl+space": "editor.action.triggerSuggest",
    "alt+shift+f": "editor.action.formatDocument",
    "ctrl+f": "actions.find",
    f12: "editor.action.revealDefinition",
    "ctrl+s": "workbench.action.files.save",
    "ctrl+n": "workbench.action.files.newUntitledFile",
    "ctrl+w": "workbench.action.closeActiveEditor",
    "ctrl+p": "workbench.action.quickOpen",
    "ctrl+shift+p": "workbench.action.showCommands",
    f1: "workbench.action.showCommands",
    "ctrl+g": "workbench.action.gotoLine",
    "ctrl+shift+o": "workbench.action.gotoSymbol",
    "ctrl+shift+f": "workbench.action.findInFiles",
    "ctrl+shift+e": "workbench.view.explorer",
    "ctrl+b": "workbench.action.toggleSidebarVisibility",
    "ctrl+j": "workbench.action.togglePanel",
    "ctrl+`": "workbench.action.terminal.toggleTerminal",
    "ctrl+\\": "workbench.action.splitEditor",
    escape: "workbench.action.closeQuickOpen hideSuggestWidget closeFindWidget removeSecondaryCursors cancelSelection",
  }),
);

const MODIFIERS = ["ctrl", "alt", "shift"];

const SPELLINGS = new Map(
  Object.entries({
    control: "ctrl", cmd: "ctrl", command: "ctrl", super: "ctrl",
    opt: "alt", option: "alt", meta: "alt",
    return: "enter", esc: "escape", del: "delete", pgup: "pageup", pgdn: "pagedown",
    slash: "/", backslash: "\\", backquote: "`",
  }),
);

/**
 * @param {string} chord
 * @returns {{text: string} | {commands: string[]}} Text to type, or commands to run.
 */
function meaningOf(chord) {
  const parts = chord
    .split("+")
    .map((part) => part.toLowerCase().replace(/(?<=\w)_/, "").replace(/^(arrow|key)(?=.)/, ""))
    .map((part) => SPELLINGS.get(part) ?? part);
  const keys = parts.filter((part) => !MODIFIERS.includes(part));
  const name = [...MODIFIERS.filter((modifier) => parts.includes(modifier)), ...keys].join("+");
  if (name === "enter") return { text: "\n" };
  if (name === "space") return { text: " " };
  if ([...chord].length === 1) return { text: chord };
  const commands = COMMANDS.get(name)?.split(" ");
  if (!commands) throw new Error(`no command is known for the chord ${quote(chord)}; use cmd:<command id>`);
  return { commands };
}

module.exports = { meaningOf };
