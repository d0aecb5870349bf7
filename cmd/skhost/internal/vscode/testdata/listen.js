// The extension's listener without an editor: node listen.js DIR NAME.
// Each action answers with itself. It prints what it runs and reports, and ends with its input.
const { Listener } = require("../extension/listener");

const [dir, name] = process.argv.slice(2);
const listener = new Listener({
  dir,
  name,
  verbs: ["echo"],
  patience: 200,
  begin: () => ({
    async run({ verb, payload, body, error }) {
      if (error) throw new Error(error);
      if (verb === "hang") await new Promise(() => {});
      console.log(`ran ${payload}`);
      return { name, verb, payload, body };
    },
  }),
  trace() {},
  report: (message) => console.log(`report ${message}`),
});
console.log(listener.status());
process.stdin.on("end", () => listener.close()).resume();
