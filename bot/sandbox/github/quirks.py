"""Where GitHub varies, or where nobody has confirmed what it does. A client must survive each setting."""

from dataclasses import dataclass


@dataclass(slots=True)
class Quirks:
    lag: float = 0  # Seconds for which REST does not know a thread that was just opened.
    run_search_is_empty: bool = False  # A filtered list of workflow runs lacks them all, as a stale index may.
    mergeable_lag: float = 0  # Seconds for which `mergeable` is null once a pull request has been read.
    lag_names_node: bool = True  # A write in that time "could not resolve to a node". Otherwise: "Issue not found".
    since_is_inclusive: bool = True
    reactions_touch: bool = False  # A reaction moves `updated_at`.
    submitting_touches: bool = True  # Submitting a review moves the `updated_at` of the comments drafted in it.
    review_edited_first: bool = False  # A summary's empty `edited` comes before its `submitted`.
    deleted_users_are_null: bool = False  # Otherwise they all show as `ghost`.
    silence_has_code: bool = True  # A delivery that nothing answered shows as 502. Otherwise it has no status code.
