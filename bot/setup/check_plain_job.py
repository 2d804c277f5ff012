"""Checks of a plain job: one Jenkins job that serves every pull request, with parameters that say which."""

from collections.abc import Iterator

from bot.ci.parameters import UNASKED, templates
from bot.config import JobOptions, fill, placeholders
from bot.config.ci import is_glob
from bot.jenkins.inspect import Declaration, Node
from bot.jenkins.values import ItemKind, job_name
from bot.setup.findings import Finding, fail, failed, listed, nearest, ok, warn
from bot.setup.found_job import FoundJob

# What a job must be passed: its placeholder, what to call it, and its parameter's name in prbot and in ghprb.
_REQUIRED = (
    ("number", "number", "PRBOT_PULL", "ghprbPullId"),
    ("commit", "commit", "PRBOT_COMMIT", "ghprbActualCommit"),
)
_TEXT_TYPES = ("String", "Text")
_CHECKABLE_TYPES = (*_TEXT_TYPES, "Boolean", "Choice")


def check_plain_job(job: FoundJob) -> Iterator[Finding]:
    node, options = job.node, job.ci.options(job.name, plain=True)
    found = [*_identity(node, options), *_parameters(node, options), *_arguments(node, options)]
    if node.disabled:
        found.append(fail(f"{node.path} is disabled, so nobody can start {job.name}.", "Enable it in Jenkins."))
    if not failed(found):
        passed = listed([*templates(node.parameters, options.parameters)])
        status = f"the status {options.status}" if options.status else "no status"
        yield ok(f"Job {job.name}: {node.path} is a plain job. It gets {passed}, and has {status}.")
    yield from found
    if node.aborts_previous:
        yield warn(
            f"Each build of {node.path} stops the one before it, so one pull request would stop another's.",
            "Take disableConcurrentBuilds(abortPrevious: true) out of its Pipeline. "
            "With cancel_on_push the bot stops only the same pull request's older builds.",
        )
    yield from _base_job(job, options)


def _identity(node: Node, options: JobOptions) -> Iterator[Finding]:
    """Checks that the job is told which pull request and commit to build, and says what to declare if not."""
    passed = {name for text in templates(node.parameters, options.parameters).values() for name in placeholders(text)}
    from_ghprb = any(name == "sha1" or name.startswith("ghprb") for name in node.parameters)
    missing = {}
    for placeholder, what, ours, ghprbs in _REQUIRED:
        if placeholder not in passed:
            configured = (name for name, text in options.parameters.items() if placeholder in placeholders(text))
            missing[what] = next(configured, ghprbs if from_ghprb else ours)
    if not missing:
        return
    if node.pipeline:
        where = "Add this to its pipeline block, and run it once so that Jenkins learns of it:"
        snippet = ["parameters {", *(f"    string(name: '{name}', defaultValue: '')" for name in missing.values()), "}"]
    else:
        where = "Add each as a String Parameter, under Configure > This project is parameterized. In Job Builder:"
        snippet = ["parameters:", *(f"  - string: {{name: {name}, default: ''}}" for name in missing.values())]
    yield fail(
        f"{node.path} declares no parameter for the pull request's {' and '.join(missing)}, so it will not be started.",
        f"Declare {' and '.join(missing.values())} in the job, or map parameters that it has under "
        f"ci.jobs.{options.name}.parameters. If it ran under ghprb, which passed its parameters undeclared, declare "
        f"ghprbPullId, ghprbActualCommit and each other one that it reads. {where}",
        snippet,
    )


def _parameters(node: Node, options: JobOptions) -> Iterator[Finding]:
    for name in options.parameters:
        if name not in node.parameters:
            yield _undeclared(node, f"ci.jobs.{options.name}.parameters", name)
    for name, template in templates(node.parameters, options.parameters).items():
        if problem := _why_unfit(node.parameters[name], template):
            yield fail(
                f"{node.path} cannot be passed {name} as configured: {problem}.",
                f"Change the parameter in the job, or its value under ci.jobs.{options.name}.parameters.",
            )


def _why_unfit(declared: Declaration, template: str) -> str | None:
    """Checks a value against its parameter's type, which Jenkins does badly.

    Jenkins takes a wrong boolean for false, and answers a wrong choice as if it had crashed.
    """
    if declared.type not in _CHECKABLE_TYPES:
        return f"it is a {declared.type} parameter, whose values the bot cannot check"
    if declared.type == "Boolean" and template.lower() not in ("true", "false"):
        return "it is a Boolean parameter, which takes true or false"
    names = set(placeholders(template))
    if declared.type == "Choice" and (
        names & {"number", "commit", "id"} or not (names or template in declared.choices)
    ):
        return f"it is a Choice parameter, which takes {listed(declared.choices)}"
    return None


def _arguments(node: Node, options: JobOptions) -> Iterator[Finding]:
    key = f"ci.jobs.{options.name}.arguments"
    for name in options.arguments:
        if (declared := node.parameters.get(name)) is None:
            yield _undeclared(node, key, name)
        elif name in UNASKED:
            yield fail(f"{key} has {name}, which the bot fills in, so no comment may set it.", "Take it out.")
        elif declared.type not in _CHECKABLE_TYPES:
            yield fail(
                f"{key} has {name}, a {declared.type} parameter, which no comment may set.",
                f"Take it out. An argument must be a {', '.join(_CHECKABLE_TYPES[:-1])} or Choice parameter.",
            )


def _undeclared(node: Node, key: str, name: str) -> Finding:
    return fail(
        f"{key} has {name}, which {node.path} does not declare.",
        f"{nearest(name, node.parameters)}Declare it in the job, or take it out. Letter case counts.",
    )


def _base_job(job: FoundJob, options: JobOptions) -> Iterator[Finding]:
    for path in _base_job_paths(options, job.default_branch):
        node = job.jenkins.node(path)
        if node and node.kind is ItemKind.JOB:
            yield ok(f"Job {job.name}: the base branch is built by {path}.")
        elif node:
            yield fail(
                f"ci.jobs.{job.name}.base_job is {node.kind.value}, which has no builds of its own.",
                f"Name a job inside it, such as {path}/{{base}}.",
            )
        else:
            beside = (one.path for one in job.jenkins.children(path.rpartition("/")[0]).values())
            yield fail(
                f"Jenkins shows the bot no job {path}, so `why` cannot compare {job.name} with the base branch.",
                f"{nearest(path, beside)}Correct ci.jobs.{job.name}.base_job, or give the bot's user Job/Read on it.",
            )


def _base_job_paths(options: JobOptions, default_branch: str | None) -> list[str]:
    """The paths that `base_job` stands for. `{base}` is the default branch, and each that `branches` names outright."""
    template = options.base_job
    if not template:
        return []
    if "{base}" not in template:
        return [template]
    named = [branch for branch in options.branches if not is_glob(branch)]
    bases = [base for base in (default_branch, *named) if base and base[0] != "!" and options.is_for(base)]
    return list(dict.fromkeys(fill(template, {"base": job_name(base)}) for base in bases))
