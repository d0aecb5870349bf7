// File operations that other processes see whole, and that follow no links.
"use strict";

const crypto = require("crypto");
const fs = require("fs");
const path = require("path");

const MAX_FILE_SIZE = 1 << 20;

/** @returns {string} A name part that no other process makes. */
function unique() {
  return `${Date.now()}-${process.pid}-${crypto.randomBytes(4).toString("hex")}`;
}

/** @param {string} dir */
function tempPath(dir) {
  return path.join(dir, `.skhost-tmp-${unique()}`);
}

/**
 * @param {string} file
 * @param {string} text
 */
function writeWhole(file, text) {
  const temp = tempPath(path.dirname(file));
  try {
    fs.writeFileSync(temp, text, { flag: "wx", mode: 0o600 });
    fs.renameSync(temp, file);
  } catch (error) {
    fs.rmSync(temp, { force: true });
    throw error;
  }
}

/**
 * Reads a regular file of at most 1 MiB.
 * @param {string} file
 * @returns {{data: Buffer, stat: fs.Stats}}
 */
function readSmall(file) {
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const stat = fs.fstatSync(fd);
    if (!stat.isFile()) throw new Error("not a regular file");
    if (stat.size > MAX_FILE_SIZE) throw new Error(`${stat.size} bytes is over the 1 MiB limit of a spool file`);
    return { data: fs.readFileSync(fd), stat };
  } finally {
    fs.closeSync(fd);
  }
}

/**
 * @param {unknown} error
 * @param {string} code Such as "ENOENT".
 */
function hasCode(error, code) {
  return error instanceof Error && "code" in error && error.code === code;
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

module.exports = { hasCode, messageOf, readSmall, tempPath, unique, writeWhole };
