// A dialogue of Inquirer prompts: pick a service and a region, log in, and watch it deploy. The password is hunter2.
import { input, password, search, select } from "@inquirer/prompts";
import { setTimeout } from "node:timers/promises";
import { styleText } from "node:util";
import ora from "ora";

const services = ["api", "billing", "gateway", "search", "worker"];
const regions = ["eu-north", "eu-west", "us-east", "us-west"];

try {
  const service = await select({ message: "Which service do you want to deploy today?", choices: services, loop: false });
  const region = await search({ message: "Region", source: (text = "") => regions.filter((name) => name.includes(text)) });
  const user = await input({ message: "User", required: true });
  const secret = await password({ message: "Password" });

  const spinner = ora(`Deploying ${service}`).start();
  await setTimeout(500);
  spinner.stop();
  if (secret === "hunter2") {
    console.log(styleText("green", `Deployed ${service} to ${region} as ${user}`));
  } else {
    console.log(styleText("red", "Access denied"));
    process.exitCode = 1;
  }
} catch (error) {
  if (error.name !== "ExitPromptError") throw error;
  process.exitCode = 130;
}
