// Decides which spool file runs next, and claims it.
"use strict";

const fs = require("fs");
const path = require("path");
const { hasCode, messageOf, readSmall, tempPath, unique } = require("./files");

const RESULT_SUFFIX = ".result.json";

/**
 * @typedef {object} Claim
 * @property {string} file Where it was published.
 * @property {string} resultFile Where its results go.
 * @property {Buffer | Error} content An Error if the file was set aside.
 */

// Names are kept as latin1, a character a byte: they then sort bytewise, and need not be UTF-8.
class Inbox {
  #dir;
  /** @type {string[]} To be claimed, last first. */
  #ready = [];
  /** @type {Set<string>} In the last listing, but not yet ready. */
  #seen = new Set();

  /** @param {string} dir */
  constructor(dir) {
    this.#dir = dir;
  }

  /**
   * Does one scan or claim.
   * @returns {Claim | "again" | "empty"}
   */
  step() {
    const name = this.#ready.pop();
    if (name !== undefined) return this.#claim(name);
    return this.#scan() > 0 ? "again" : "empty";
  }

  // A listing is not a snapshot: it can hold a producer's second file and miss its first. So a
  // file is ready only when it, and each name before it, has been listed twice.
  #scan() {
    const names = fs
      .readdirSync(this.#dir, { withFileTypes: true, encoding: "latin1" })
      .filter((entry) => entry.isFile() && !entry.name.startsWith(".") && !entry.name.endsWith(RESULT_SUFFIX))
      .map((entry) => entry.name)
      .sort();
    const firstNew = names.findIndex((name) => !this.#seen.has(name));
    const count = firstNew < 0 ? names.length : firstNew;
    this.#ready = names.slice(0, count).reverse();
    this.#seen = new Set(names.slice(count));
    return names.length;
  }

  /**
   * @param {string} name
   * @returns {Claim | "again"}
   */
  #claim(name) {
    const published = Buffer.concat([Buffer.from(this.#dir + path.sep), Buffer.from(name, "latin1")]);
    const claimed = tempPath(this.#dir);
    try {
      fs.renameSync(published, claimed);
    } catch (error) {
      if (hasCode(error, "ENOENT")) return "again";
      this.#ready = []; // later files must not overtake it
      throw error;
    }
    const file = published.toString();
    const resultFile = file.replace(/\.txt$/, "") + RESULT_SUFFIX;
    let content;
    try {
      content = readSmall(claimed).data;
      fs.unlinkSync(claimed);
    } catch (error) {
      const aside = `.rejected-${unique()}-${path.basename(file).slice(0, 40)}`;
      fs.renameSync(claimed, path.join(this.#dir, aside));
      content = new Error(`${messageOf(error)}; set aside as ${aside}`);
    }
    return { file, resultFile, content };
  }
}

module.exports = { Inbox };
