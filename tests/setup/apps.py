"""A `World` whose bot is a GitHub App."""

from tests.world import SECRET


def use_app(world, *, install=True, url="https://bot.example.org/webhook", **options):
    app = world.github.add_app("helper", owner="apache", **options)
    world.github.hook(url, SECRET, app=app)
    if install:
        app.install("apache")
    del world.secrets["github_token"]
    world.secrets |= {"github_app_id": str(app.id), "github_private_key": app.pem}
    return app
