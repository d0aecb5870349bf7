// Whoever can write to a spool can run commands as this user.
"use strict";

const fs = require("fs");

/**
 * Makes the spool if it is missing, and throws unless it is this user's alone.
 * @param {string} dir
 * @returns {fs.Stats}
 */
function ensurePrivate(dir) {
  if (!fs.lstatSync(dir, { throwIfNoEntry: false })) fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  const stat = fs.lstatSync(dir);
  const fault = faultOf(stat);
  if (fault) throw new Error(`refusing to listen on ${dir}: ${fault}`);
  return stat;
}

/**
 * @param {fs.Stats} stat
 * @returns {string} Empty if the directory is safe.
 */
function faultOf(stat) {
  if (stat.isSymbolicLink()) return "it is a symbolic link; name the directory itself";
  if (!stat.isDirectory()) return "it is not a directory";
  if (!process.geteuid) return ""; // Windows has no such modes
  if (stat.uid !== process.geteuid()) return `it belongs to another user (uid ${stat.uid})`;
  if (stat.mode & 0o002 || (stat.mode & 0o020 && !groupIsPrivate(String(stat.uid), String(stat.gid)))) {
    return "other users can write to it; chmod it to 700";
  }
  return "";
}

/**
 * Says whether the group is named after the user and has no other member.
 * @param {string} uid
 * @param {string} gid
 */
function groupIsPrivate(uid, gid) {
  const users = records("/etc/passwd").filter((fields) => fields[3] === gid);
  const groups = records("/etc/group").filter((fields) => fields[2] === gid);
  const name = users[0]?.[0];
  return (
    groups.length > 0 &&
    users.every((fields) => fields[2] === uid) &&
    groups.every((fields) => fields[0] === name && ["", name].includes(fields[3]))
  );
}

/** @param {string} file */
function records(file) {
  return fs.readFileSync(file, "utf8").split("\n").map((line) => line.split(":"));
}

module.exports = { ensurePrivate };
