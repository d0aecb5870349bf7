// The line format: [@id ]verb[:payload].
"use strict";

const { isUtf8 } = require("buffer");

const MAX_ID = 200;

/**
 * @typedef {object} Action
 * @property {number} line Its line in the file, from 1.
 * @property {string} id Empty if no result is wanted.
 * @property {string} verb In lower case; empty if unreadable.
 * @property {string} payload
 * @property {string} body The content of the file, for create.
 * @property {string} [error] Why the line cannot run.
 */

/**
 * Reads a spool file. A byte order mark, the CRs that end a line and empty lines are dropped.
 * @param {Buffer} data
 * @returns {Action[]}
 */
function parseFile(data) {
  const actions = [];
  let start = data.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0;
  for (let line = 1; start < data.length; line++) {
    const newline = data.indexOf("\n", start);
    const next = newline < 0 ? data.length : newline;
    let end = next;
    while (end > start && data[end - 1] === 0x0d) end--;
    const bytes = data.subarray(start, end);
    if (bytes.length > 0) {
      const action = parseLine(bytes.toString(), line);
      actions.push(isUtf8(bytes) ? action : { ...action, error: "invalid UTF-8" });
    }
    start = next + 1;
  }
  return actions;
}

/**
 * @param {string} text
 * @param {number} line
 * @returns {Action}
 */
function parseLine(text, line) {
  const [tag = "", id = ""] = /^@([\w.-]+) /.exec(text) ?? [];
  const blank = { line, id, verb: "", payload: "", body: "" };
  if (id.length > MAX_ID) return { ...blank, id: "", error: `an id has at most ${MAX_ID} characters` };

  const rest = text.slice(tag.length);
  const parts = /^([\w.-]+)(\+?)(?::(.*))?$/s.exec(rest);
  if (!parts) return { ...blank, error: `expected verb:payload, not ${quote(rest)}` };
  const [, verb, plus, payload = ""] = parts;
  const action = { ...blank, verb: verb.toLowerCase(), payload };
  if (!plus) return action;

  const value = parseJSON(payload);
  if (typeof value === "string") return { ...action, payload: value };
  if (action.verb !== "create") return { ...action, error: `${verb}+ takes a JSON string, not ${quote(payload)}` };
  if (Array.isArray(value) && value.length === 2 && value.every((part) => typeof part === "string")) {
    return { ...action, payload: value[0], body: value[1] };
  }
  return { ...action, error: `${verb}+ takes ["path","body"], not ${quote(payload)}` };
}

/**
 * @param {string} text
 * @returns {unknown} undefined if text is not JSON.
 */
function parseJSON(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Shows the start of someone's text in a message.
 * @param {string} text
 */
function quote(text) {
  return JSON.stringify(text.slice(0, 200));
}

module.exports = { parseFile, parseJSON, quote };
