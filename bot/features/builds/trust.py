"""Whether a pull request's head needs approval, and whether it has it."""

from bot.ci import BuildStatus, Job
from bot.context.turn import Turn
from bot.model import PullInfo
from bot.state.thread import ThreadRecord


def is_cleared(turn: Turn, info: PullInfo) -> bool:
    """Whether the head is approved, or needs no approval. The answer is kept in the thread's record, for the guard."""
    approval = turn.record.approval
    lasting = approval is not None and approval.lasting and turn.ci.settings.approval == "pull-request"
    approved = approval is not None and approval.branch == info.base and (lasting or approval.commit == info.head)
    if cleared := approved or needs_no_approval(turn, info):
        turn.record.cleared = info.head
    elif turn.record.cleared == info.head:
        turn.record.cleared = None
    return cleared


def needs_no_approval(turn: Turn, info: PullInfo) -> bool:
    """Anyone can open a pull request from someone else's fork, so trust in the author covers only their own code."""
    author = turn.thread.author
    if author is None or not info.from_own_source:
        return False
    return turn.repository.trusts_code_of(author)


def is_gated(job: Job) -> bool:
    """Whether only the bot stands between a stranger's code and this job. Not so where Jenkins builds it anyway."""
    return job.options.allow != "author" and job.options.start != "jenkins"


def head_lacks_approval(job: Job, record: ThreadRecord) -> bool:
    """Whether the bot must keep this job from building the present head."""
    return is_gated(job) and record.newest_commit not in (None, record.cleared, record.vouched.get(job.name))


def is_safe_from(status: BuildStatus, head: str) -> bool:
    """Whether a build is known to have its code already, and not from this head. Any other may yet fetch the head."""
    return status.commit in status.fetched and head not in status.fetched
