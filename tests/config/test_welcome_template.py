import pytest

from bot.app import Bot
from bot.config import Secrets, load_settings
from bot.model import SetupError


def test_a_project_words_its_own_welcome(make_world):
    template = (
        "Hi {{ author }}. Jobs: {{ jobs | join('+') }}.\n"
        "{% if automatic %}They are queued.{% endif %} {% if may_run %}Type `@{{ bot }} run ci [all]`.{% endif %}"
    )
    world = make_world(repo={"welcome": "always", "welcome_template": template})
    (welcome,) = world.replies(world.open_pr("asha"))
    assert welcome.startswith("Hi asha. Jobs: clang+sanity+unix-cpu.\nThey are queued. Type `@mxnet-bot run ci [all]`.")


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("Hi\n{% if %}", "line 2"),
        ("{% if not may_run %}{{ autor }}{% endif %} Hi", "'autor' is undefined .the variables are bot, author"),
        ("{{ author.__class__ }}", "unsafe"),
        ("{{ jobs.append('x') }}", "unsafe"),
        ("{% include 'prbot.env' %}", "no loader"),
        ("{% for n in range(99999) %}Welcome!{% endfor %}", "20,000 characters"),
        ("{% if false %}Hi{% endif %}", "between 1 and"),
        ("@{{ bot }} run ci [all]", "holds a command"),
    ],
)
def test_a_bad_template_stops_the_start(make_world, template, words):
    world = make_world(start=False, repo={"welcome_template": template})
    with pytest.raises(SetupError, match=f"repos.apache/mxnet.welcome_template: .*{words}"):
        Bot(load_settings(world.write_config()), Secrets(**world.secrets)).start()


def test_a_template_that_fails_for_one_author_gives_way_to_the_usual_welcome(make_world):
    world = make_world(repo={"welcome": "always", "welcome_template": "Hi {{ author[6] }}"})
    assert world.reply(world.open_pr("asha")).startswith("Thanks for the pull request, asha!")
