import pytest

from tests.postgres import database_url, postgres  # noqa: F401
from tests.process import Server
from tests.world import SECRET, World


class Scene(World):
    """A world whose bot is real `prbot serve` processes, on the real clock."""

    def __init__(self, folder, database):
        super().__init__(folder, None, database=database)
        self.github.webhooks.echo = False
        self.servers = []

    def serve(self, **options):
        """Starts another server, which gets the webhooks from now on."""
        self.servers.append(server := Server(self.write_config(), self.env, **options))
        self.github.hook(f"{server.url}/webhook", SECRET)
        return server.start()


@pytest.fixture
def make_scene(tmp_path):
    scenes = []

    def make(database):
        scenes.append(Scene(tmp_path, database))
        return scenes[-1]

    yield make
    for scene in scenes:
        for server in scene.servers:
            server.kill()
        scene.close()
