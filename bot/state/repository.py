"""What the bot remembers of a repository and its people."""

from bot.model import DAY
from bot.state.facts import Fact

# By repository id. It changes whenever the list of labels does, which tells each replica that its copy is old.
LABEL_EDITION = Fact("labels", str, 8 * DAY)

# By "repository id:user id". Set once the person has had the welcome, for `welcome: first-time`.
GREETED = Fact("greeted", bool, 365 * DAY)
