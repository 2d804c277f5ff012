"""What `/metrics` reports."""

from prometheus_client import Counter, Gauge, Histogram

DELIVERIES = Counter("prbot_deliveries", "Webhook deliveries.", ["outcome"])
COMMANDS = Counter("prbot_commands", "Commands that were decided.", ["verb", "outcome"])
EFFECT_SECONDS = Histogram(
    "prbot_effect_seconds",
    "Time from storing a comment to the effect of one of its commands.",
    buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 600, 3600),
)
# Dashboards rely on this name, so it says "jobs" although it counts tasks.
ABANDONED = Counter("prbot_abandoned_jobs", "Tasks that were given up or set aside.", ["kind"])
OLDEST_WAITING = Gauge("prbot_oldest_waiting_seconds", "Age of the oldest command or first reply that is not done.")
CALLS = Counter("prbot_calls", "Requests to GitHub and Jenkins.", ["service"])
ERRORS = Counter("prbot_call_errors", "Requests that got no answer, or 401, 403, 429 or 5xx.", ["service"])
QUOTA = Gauge("prbot_github_quota_remaining", "Requests left in this hour, by GitHub's last answer.", ["account"])
