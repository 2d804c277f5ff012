// `@bot add [labels]` and `@bot run ci [jobs]`, for a thread's author and for anyone with write access.

const COMMAND = /@([\w-]+)\s+(add|run ci)\s*\[([^\]]+)\]/i;

export function commands({ name, jenkins }) {
  const authorization = `Basic ${btoa(`${process.env.JENKINS_USER}:${process.env.JENKINS_TOKEN}`)}`;

  async function post(url) {
    const response = await fetch(url, { method: "POST", headers: { authorization }, redirect: "manual" });
    await response.arrayBuffer(); // A connection is reused only once its answer has been read.
    return response.status;
  }

  async function restart(job, number) {
    const url = `${jenkins.url}/job/${jenkins.folder}/job/${job}/job/PR-${number}`;
    await post(`${url}/lastBuild/stop`); // First, or `lastBuild` could be the new build.
    const status = await post(`${url}/build?delay=0sec`);
    return `- [${job}](${url}): ${status === 201 ? "queued" : `not started (${status})`}`;
  }

  async function runCi(context, names) {
    if (!context.payload.issue.pull_request) return reply(context, "That works only on a pull request.");
    if (!(await permitted(context))) return refuse(context);
    const jobs = names.includes("all") ? jenkins.jobs : [...new Set(names)];
    if (!jobs.every((job) => jenkins.jobs.includes(job))) {
      return reply(context, `The jobs are ${jenkins.jobs.join(", ")}.`);
    }
    const lines = await Promise.all(jobs.map((job) => restart(job, context.payload.issue.number)));
    return reply(context, lines.join("\n"));
  }

  return (app) => {
    app.on("issue_comment.created", async (context) => {
      const [, mention, verb, list] = COMMAND.exec(context.payload.comment.body) ?? [];
      if (context.isBot || mention?.toLowerCase() !== name) return;
      const names = list.split(",").map((one) => one.trim());
      await (verb.toLowerCase() === "add" ? addLabels : runCi)(context, names);
    });
  };
}

async function addLabels(context, names) {
  const [allowed, ...labels] = await Promise.all([permitted(context), ...names.map((one) => findLabel(context, one))]);
  if (!allowed) return refuse(context);
  if (labels.includes(null)) return reply(context, "This repository lacks one of those labels.");
  const { issues, reactions } = context.octokit.rest;
  await issues.addLabels(context.issue({ labels }));
  await reactions.createForIssueComment(context.repo({ comment_id: context.payload.comment.id, content: "+1" }));
}

// Adding an unknown label would create it. One lookup costs the same however many labels there are.
async function findLabel(context, name) {
  try {
    return (await context.octokit.rest.issues.getLabel(context.repo({ name }))).data.name;
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

async function permitted(context) {
  const { comment, issue } = context.payload;
  if (comment.user.id === issue.user.id) return true;
  const who = context.repo({ username: comment.user.login });
  const { data } = await context.octokit.rest.repos.getCollaboratorPermissionLevel(who);
  return ["admin", "write"].includes(data.permission);
}

const reply = (context, body) => context.octokit.rest.issues.createComment(context.issue({ body }));
const refuse = (context) => reply(context, "Only the author or a committer may do that.");
