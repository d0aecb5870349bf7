// Does the key job of the benchmark, and prints the seconds per step. It is run from a folder that has tuistory installed.
import { launchTerminal } from "tuistory";

const [steps, file] = [Number(process.argv[2]), process.argv[3]];
const vim = await launchTerminal({ command: "vim", args: ["--clean", "-n", file], cols: 80, rows: 24 });
await vim.text();
const began = performance.now();
for (let i = 0; i < steps; i++) {
  await vim.press(["ctrl", i % 2 ? "b" : "f"]);
  await vim.text({ immediate: true });
}
console.log((performance.now() - began) / 1000 / steps);
vim.close();
process.exit(0);
