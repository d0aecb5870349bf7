// Drives "skhost mcp" with the official TypeScript client, in a scratch folder.
// The argument is the folder whose node_modules holds @modelcontextprotocol/sdk.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const require = createRequire(join(process.argv[2], "index.js"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

/** @typedef {Record<string, unknown>} Arguments */

const client = new Client({ name: "test", version: "1" });
/** @type {Error[]} What the client could not read as protocol. */
const faults = [];
client.onerror = (/** @type {Error} */ error) => faults.push(error);
await client.connect(new StdioClientTransport({
  command: "skhost",
  args: ["mcp"],
  env: { ...process.env, HOME: process.cwd(), SHELL: "/bin/sh", PS1: "$ ", ENV: "" },
}));

/**
 * Calls a tool, and returns the JSON of its one text item.
 * @param {string} name
 * @param {Arguments} [args]
 * @param {boolean} [fails] whether it must be a tool error
 * @returns {Promise<any>}
 */
async function call(name, args = {}, fails = false) {
  const { content, isError = false } = await client.callTool({ name, arguments: args });
  assert.equal(isError, fails, `${name}: ${content[0].text}`);
  assert.equal(content.length, 1);
  return JSON.parse(content[0].text);
}

/**
 * @param {string} name
 * @param {Arguments} args
 * @param {RegExp} why
 */
async function refused(name, args, why) {
  const reply = await call(name, args, true);
  assert.equal(reply.success, false);
  assert.match(reply.error, why);
}

const { tools } = await client.listTools();
for (const tool of tools) assert.ok(tool.description.length < 400, tool.name);
assert.deepEqual(tools.find((/** @type {{name: string}} */ tool) => tool.name === "send_keys").inputSchema.required, ["text"]);

// The examples of ghostty-mcp.
mkdirSync("projects");
writeFileSync("projects/plan.txt", "");
await call("create_session");
const [first] = await call("list_sessions");
assert.deepEqual([first.id, first.name, first.index], ["window-1-tab-1", "sh", 1]);

const tab = await call("create_session", { type: "tab", command: "cd ~/projects && ls -la" });
assert.deepEqual(tab.session, { id: "window-1-tab-2", name: "cd ~/projects && ls -la", index: 2 });
assert.deepEqual([tab.success, tab.message], [true, `Created new tab: ${tab.session.name}`]);
await call("wait_for", { text: "plan.txt" });

const session_id = "window-1-tab-1";
const sent = await call("send_keys", { session_id, text: "echo 'Hello, World!'", press_enter: true });
assert.deepEqual([sent.success, sent.message], [true, "Sent text to session window-1-tab-1"]);
await call("wait_for");
assert.deepEqual(await call("read_from_session", { session_id, lines: 50, offset: 0 }), {
  session_id, lines: ["$ echo 'Hello, World!'", "Hello, World!", "$"], total_lines: 3, lines_returned: 3, offset: 0,
});

// An edit in vim, which the exported script repeats.
const original = "one\ntwo\nthree\n";
const edited = 'one\nthree "q" \\ 世界\nfrom Lua\n';
writeFileSync("notes.txt", original);
await call("create_session", { command: "vim -N -u NONE -i NONE -n -c 'set ttimeoutlen=10' notes.txt" });
await call("wait_for", { text: "three" });
assert.equal((await call("press_keys", { keys: ["down", "d", "d", "A"], timeout: 20 })).cursor.row, 2);
await call("send_keys", { text: ' "q" \\ 世界' });
await call("press_keys", { keys: ["escape"] });
await call("run_lua", { code: `if t:settle():find "世界" then t:type("ofrom Lua"):key "escape" end` });
const picture = (await client.callTool({ name: "screenshot", arguments: {} })).content[1];
assert.equal(Buffer.from(picture.data, "base64").toString("latin1", 1, 4), "PNG");
await call("send_keys", { text: ":wq", press_enter: true, timeout: 20 });
assert.equal(readFileSync("notes.txt", "utf8"), edited);

const { script } = await call("export_script");
rmSync("notes.txt");
writeFileSync("notes.txt", original);
execFileSync("skhost", ["-"], { input: script });
assert.equal(readFileSync("notes.txt", "utf8"), edited, script);

// Mistakes, which the server outlives.
await refused("send_keys", { session_id: "window-9-tab-9", text: "x" }, /no session "window-9-tab-9"/);
await refused("send_keys", { text: 5 }, /text must be a string/);
await refused("create_session", { type: "pane" }, /type must be one of/);
await refused("read_from_session", { offset: -1 }, /offset must be/);
assert.equal((await call("send_keys", { text: "exit 3", press_enter: true, timeout: 20 })).exit_code, 3);
await refused("send_keys", { text: "x" }, /exited with code 3/);

// Lua reaches neither of the protocol's streams.
const noisy = await call("run_lua", {
  code: `local out = assert(io.open("/dev/fd/1", "w")); out:write "noise\\n"; out:close()
    os.execute "echo child; cat"
    return assert(io.open "/dev/fd/0"):read "*a", io.read()`,
});
assert.deepEqual([noisy.output, noisy.values], ["child\n", ["", null]]);
assert.deepEqual(faults, []);

// A cancelled wait frees its session.
const abort = new AbortController();
const waiting = client.callTool({ name: "wait_for", arguments: { session_id, text: "never", timeout: 600 } }, undefined, { signal: abort.signal });
await call("list_sessions");
abort.abort();
await assert.rejects(waiting);
assert.match((await call("read_screen", { session_id })).screen, /Hello, World!/);

await client.close();
console.log("done");
