"""The bot's GraphQL queries, against GitHub's published schema."""

from graphql import build_client_schema, parse, validate

from tests.contract.published import load
from tests.world import BOT, REPO


def test_the_bots_queries_are_valid(make_world):
    world = make_world(ci=False)
    world.repo.open_pr("asha").review("carla", "commented", f"@{BOT} add [Bug]", deliver=False)
    world.wait(61)
    assert list(world.bot.services.github.graphql.last_activity([REPO, "apache/missing"])) == [REPO]

    published = load("graphql-schema")
    schema = build_client_schema(published.get("data", published), assume_valid=True)
    queries = [request.json()["query"] for request in world.github.requests if request.path == "/graphql"]
    assert [validate(schema, parse(query)) for query in queries] == [[], []]
