// Watches a spool and runs its files one at a time. It knows nothing of the editor.
"use strict";

const fs = require("fs");
const { setImmediate } = require("timers/promises");
const { messageOf, writeWhole } = require("./files");
const { Inbox } = require("./inbox");
const { parseFile, quote } = require("./lines");
const { Lock } = require("./lock");
const { ensurePrivate } = require("./private");

const RESCAN_MS = 250;
const PATIENCE_MS = 60_000;

/**
 * @typedef {object} Runner Runs the lines of one file.
 * @property {(action: import("./lines").Action) => Promise<unknown>} run Gives a value fit for JSON.
 * It also gets the lines that have an error, and must throw for them.
 *
 * @typedef {object} Options
 * @property {string} dir
 * @property {string} name Who listens, for the lock.
 * @property {string[]} verbs What the runner takes, for the lock.
 * @property {() => Runner} begin Called for each file.
 * @property {(message: string) => unknown} trace
 * @property {(message: string, answered?: boolean) => void} report answered: the sender is told too.
 * @property {number} [patience] Milliseconds that one action may take.
 */

class Overdue extends Error {}

class Listener {
  #options;
  #lock;
  #inbox;
  #timer;
  /** @type {fs.FSWatcher | undefined} */
  #events;
  #identity = "";
  /** The directory's last failure, to report it once. */
  #trouble = "";
  #draining = false;
  #closed = false;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    this.#lock = new Lock(options.dir, options.name, options.verbs);
    this.#inbox = new Inbox(options.dir);
    this.#timer = setInterval(() => this.#tick(), RESCAN_MS);
    this.#tick();
  }

  /** @returns {string} One line for a person. */
  status() {
    if (this.#lock.held() && !this.#trouble) return `watching: ${this.#options.dir}`;
    return `not watching: ${this.#trouble || `${this.#options.dir} belongs to ${this.#lock.holder()?.name}`}`;
  }

  takeOver() {
    ensurePrivate(this.#options.dir);
    this.#lock.seize();
  }

  close() {
    this.#closed = true;
    clearInterval(this.#timer);
    this.#events?.close();
    this.#lock.release();
  }

  #tick() {
    try {
      this.#follow(ensurePrivate(this.#options.dir));
      this.#lock.keep();
      void this.#drain();
    } catch (error) {
      this.#fail(error);
    }
  }

  /**
   * Moves the watch to the directory that is at the path now.
   * @param {fs.Stats} stat
   */
  #follow(stat) {
    const identity = `${stat.dev} ${stat.ino} ${stat.birthtimeMs}`;
    if (identity === this.#identity) return;
    this.#identity = identity;
    this.#inbox = new Inbox(this.#options.dir);
    this.#events?.close();
    try {
      this.#events = fs.watch(this.#options.dir, () => this.#drain()).on("error", () => (this.#identity = ""));
    } catch {
      // The user is out of watches; the timer finds the files.
    }
    this.#options.trace(`watching ${this.#options.dir}`);
  }

  /** @param {unknown} error */
  #fail(error) {
    const message = messageOf(error);
    if (message !== this.#trouble) this.#options.report(message);
    this.#trouble = message;
  }

  async #drain() {
    if (this.#draining) return;
    this.#draining = true;
    try {
      while (!this.#closed && this.#lock.held()) {
        ensurePrivate(this.#options.dir);
        const claim = this.#inbox.step();
        if (claim === "empty") break;
        if (claim !== "again") await this.#run(claim);
        await setImmediate(); // a backlog must not starve other extensions
      }
      this.#trouble = "";
    } catch (error) {
      this.#fail(error);
    } finally {
      this.#draining = false;
    }
  }

  /** @param {import("./inbox").Claim} claim */
  async #run({ file, resultFile, content }) {
    const { begin, report, trace } = this.#options;
    if (content instanceof Error) return report(`${file}: ${content.message}`);
    const runner = begin();
    const results = new Map();
    let stuckAt = 0;
    for (const action of parseFile(content)) {
      let result;
      try {
        trace(`${file}:${action.line}: ${action.verb} ${quote(action.payload)}`);
        if (stuckAt) throw new Error(`not run, because line ${stuckAt} did not finish`);
        result = { ok: true, value: await this.#inTime(runner.run(action)) };
      } catch (error) {
        if (error instanceof Overdue) stuckAt = action.line;
        result = { ok: false, error: messageOf(error) };
        report(`${file}:${action.line}: ${result.error}`, action.id !== "");
      }
      if (action.id) results.set(action.id, result);
    }
    if (results.size > 0) writeWhole(resultFile, JSON.stringify(Object.fromEntries(results)) + "\n");
  }

  /**
   * A command that opens a dialog ends only when someone answers it, and must not hold the spool for ever.
   * @param {Promise<unknown>} work
   */
  #inTime(work) {
    const patience = this.#options.patience ?? PATIENCE_MS;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Overdue(`still running after ${patience / 1000} s`)), patience);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }
}

module.exports = { Listener };
