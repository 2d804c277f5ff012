// Runs the app on Probot's own server, with the command line and the probes of `prbot serve`.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Probot, ProbotOctokit, Server } from "probot";
import { commands } from "./app.js";

const options = { config: { type: "string" }, bind: { type: "string" } };
const { values } = parseArgs({ options, allowPositionals: true });
const config = JSON.parse(readFileSync(values.config, "utf8"));
const [host, port] = values.bind.split(":");

const server = new Server({
  host,
  port: Number(port),
  webhookPath: "/webhook",
  Probot: Probot.defaults({
    githubToken: process.env.GITHUB_TOKEN,
    secret: process.env.WEBHOOK_SECRET,
    baseUrl: config.github,
    Octokit: ProbotOctokit.defaults((given) => ({ ...given, throttle: { enabled: false } })),
  }),
});
server.addHandler((request, response) => {
  if (!["/health", "/ready"].includes(request.url)) return false;
  response.end("up\n");
  return true;
});
await server.load(commands(config));
const http = await server.start();
http.keepAliveTimeout = 75_000; // As long as prbot keeps an idle connection. A slow burst outlasts the default.
