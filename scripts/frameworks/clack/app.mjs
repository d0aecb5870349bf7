// A dialogue of clack prompts: pick a service and a region, log in, and watch it deploy. The password is hunter2.
import * as p from "@clack/prompts";
import { setTimeout } from "node:timers/promises";
import { styleText } from "node:util";

/** @param {string[]} names */
const options = (names) => names.map((value) => ({ value, label: value }));

p.intro("Deploy");
const { service, region, user, password } = await p.group({
  service: () => p.select({ message: "Which service do you want to deploy today?", options: options(["api", "billing", "gateway", "search", "worker"]) }),
  region: () => p.autocomplete({ message: "Region", options: options(["eu-north", "eu-west", "us-east", "us-west"]) }),
  user: () => p.text({ message: "User" }),
  password: () => p.password({ message: "Password" }),
}, {
  onCancel() {
    p.cancel("Cancelled");
    process.exit(130);
  },
});

const spinner = p.spinner();
spinner.start(`Deploying ${service}`);
await setTimeout(500);
spinner.stop("Finished");
if (password === "hunter2") {
  p.outro(styleText("green", `Deployed ${service} to ${region} as ${user}`));
} else {
  p.outro(styleText("red", "Access denied"));
  process.exitCode = 1;
}
