"""Behaviour that depends on the version of Jenkins or of a plugin."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Version:
    """Each switch is on for the newer behaviour. Mix them with `dataclasses.replace`."""

    number: str
    token_skips_crumb: bool = True  # Core 2.96.
    cancel_tells_outcome: bool = True  # Core 2.211.
    hides_exceptions: bool = True  # Core 2.221: the page of a 500 does not say what went wrong.
    coalesced_is_303: bool = True  # Core 2.308.
    exports_in_progress: bool = True  # Core 2.369.
    not_found_has_header: bool = True  # August 2023: Jenkins' own 404 page, which carries `X-Jenkins`.
    unparameterized_is_400: bool = True  # Core 2.524.
    placeholder_has_url: bool = True  # Pipeline steps that wait for an agent, 2021.
    true_queue_item: bool = True  # workflow-job 1360.
    exports_disabled: bool = True  # workflow-job 1532.
    exports_project_buildable: bool = True  # The folder plugin, November 2024.
    logs_child_result: bool = True  # The `build` step, February 2023.
    names_child_in_full: bool = True  # The `build` step, June 2025: a failure names the path, not display names.
    explains_interruptions: bool = True  # September 2025: a stage that a child build ended has an error message.
    plain_case_status: bool = True  # junit 1363: no FIXED or REGRESSION.
    mentions_validations: bool = True  # The commit status of an unstable build, 2024.


_NEWEST = Version("2.579")
_LTS_516 = replace(
    _NEWEST, number="2.516.3", unparameterized_is_400=False, plain_case_status=False, explains_interruptions=False
)
_LTS_504 = replace(_LTS_516, number="2.504.3", exports_disabled=False, names_child_in_full=False)
_OLDEST = replace(
    _LTS_504,
    number="2.89.4",
    token_skips_crumb=False,
    cancel_tells_outcome=False,
    hides_exceptions=False,
    coalesced_is_303=False,
    exports_in_progress=False,
    not_found_has_header=False,
    exports_project_buildable=False,
    logs_child_result=False,
    placeholder_has_url=False,
    true_queue_item=False,
    mentions_validations=False,
)

VERSIONS = {"oldest": _OLDEST, "2.504": _LTS_504, "2.516": _LTS_516, "newest": _NEWEST}
