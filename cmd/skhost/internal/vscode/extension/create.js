// Makes files inside the workspace, and only there.
"use strict";

const fs = require("fs");
const path = require("path");
const { quote } = require("./lines");

/**
 * Finds the workspace folder that a path is in. A relative path starts from the first.
 * @param {string[]} roots
 * @param {string} name
 * @returns {{root: string, file: string}}
 */
function locate(roots, name) {
  if (roots.length === 0) throw new Error("this window has no folder open");
  const file = path.resolve(roots[0], name);
  const root = roots.find((dir) => file.startsWith(path.join(dir, path.sep)));
  if (root === undefined) throw new Error(`${quote(name)} is not inside the workspace`);
  return { root, file };
}

/**
 * Makes the file and its folders if they are missing. It writes the body only to an empty file.
 * @param {string} root
 * @param {string} file Inside root.
 * @param {string} body
 */
function createFile(root, file, body) {
  const name = path.relative(root, file);
  let step = root;
  for (const part of name.split(path.sep)) {
    step = path.join(step, part);
    const stat = fs.lstatSync(step, { throwIfNoEntry: false });
    if (stat?.isSymbolicLink()) throw new Error(`${quote(path.relative(root, step))} is a symbolic link, which create does not follow`);
    if (step !== file) {
      if (!stat) fs.mkdirSync(step);
    } else if (stat && !stat.isFile()) {
      throw new Error(`${quote(name)} exists and is not a file`);
    } else if (stat && body === "") {
      return;
    }
  }
  const { O_APPEND, O_CREAT, O_NOFOLLOW, O_WRONLY } = fs.constants;
  const fd = fs.openSync(file, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
  try {
    if (fs.fstatSync(fd).size > 0) throw new Error(`${quote(name)} already has content, and create never overwrites`);
    fs.writeFileSync(fd, body);
  } finally {
    fs.closeSync(fd);
  }
}

module.exports = { createFile, locate };
