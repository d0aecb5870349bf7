// The dot file that says which window owns a spool. skhost's own listeners share it.
"use strict";

const fs = require("fs");
const path = require("path");
const { readSmall, unique, writeWhole } = require("./files");

const LEASE_MS = 30_000;
const RENEW_MS = 2_000;

/**
 * @typedef {object} Holder
 * @property {number} pid
 * @property {string} name
 * @property {string} [token]
 * @property {number} [lease_ms] Absent for listeners that hold an flock, which Node cannot test.
 * @property {number} age Milliseconds since the holder touched the file.
 */

// Two windows that find the lock free may both write it. The last write wins, and the other
// window sees that before it claims its next file.
class Lock {
  #file;
  #token = unique();
  #record;
  /** When the holder's lease was first seen to have run out, or 0. */
  #lapsedAt = 0;

  /**
   * @param {string} dir
   * @param {string} name
   * @param {string[]} verbs
   */
  constructor(dir, name, verbs) {
    this.#file = path.join(dir, ".skhost-listener");
    this.#record = JSON.stringify({ pid: process.pid, name, verbs, token: this.#token, lease_ms: LEASE_MS });
  }

  /** @returns {Holder | undefined} The holder, if its process is alive. */
  holder() {
    try {
      const { data, stat } = readSmall(this.#file);
      const record = JSON.parse(data.toString());
      if (!(record.pid > 0)) return undefined;
      process.kill(record.pid, 0);
      return { ...record, age: Date.now() - stat.mtimeMs };
    } catch {
      return undefined;
    }
  }

  held() {
    return this.holder()?.token === this.#token;
  }

  /** Renews the lock, or takes it if its holder is gone. Call it several times a second. */
  keep() {
    const holder = this.holder();
    if (holder?.token === this.#token) {
      if (holder.age > RENEW_MS) fs.lutimesSync(this.#file, new Date(), new Date());
    } else if (!holder || this.#lapsed(holder)) {
      writeWhole(this.#file, this.#record);
    }
  }

  /**
   * After the machine has slept every lease is over, so the holder gets time to renew.
   * @param {Holder} holder
   */
  #lapsed(holder) {
    this.#lapsedAt = holder.lease_ms && holder.age > holder.lease_ms ? this.#lapsedAt || Date.now() : 0;
    return this.#lapsedAt > 0 && Date.now() - this.#lapsedAt > RENEW_MS;
  }

  /** Takes the lock whoever holds it. */
  seize() {
    writeWhole(this.#file, this.#record);
  }

  release() {
    if (this.held()) fs.rmSync(this.#file, { force: true });
  }
}

module.exports = { Lock };
