"""`prbot init --create-app`, in a real browser."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from bot.config import load_secrets
from tests.process import Server, environment, until
from tests.world import REPO

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page()
        browser.close()


def test_the_app_that_the_page_creates_has_just_enough_to_work(page, idle, prbot):
    server = Server(Path("prbot.yml").absolute(), {})
    line = [sys.executable, "-m", "bot", "init", REPO, "--create-app", "--name", "mxnet-bot", "--url", server.url]
    line += ["--api-url", idle.github.url, "--jenkins", idle.jenkins.url]
    env = environment({name: value for name, value in idle.env.items() if "JENKINS" in name})
    with subprocess.Popen(line, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as init:
        try:
            address = next(found[0] for text in init.stdout if (found := re.search(r"http://\S+", text)))
            origin, _, state = address.partition("/?state=")
            for path in ("/", "/created?code=planted", "/created?code=planted&state=é"):
                refused = requests.get(origin + path)
                assert refused.status_code == 400 and state not in refused.text
            assert not any("conversions" in call for call in idle.calls(idle.github))
            assert "did not hand over" in requests.get(f"{origin}/created?code=stale&state={state}").text

            page.goto(address)
            assert "Pull requests: write" in page.inner_text("body")
            page.click("text=Continue to GitHub")
            page.fill("[name=name]", "MX helper")
            page.click("text=Create GitHub App for apache")
            install = page.get_attribute("a:text('Install the App')", "href")
            said = init.stdout.read()
            assert init.wait(30) == 0
        finally:
            init.kill()
    assert install == f"{idle.github.origin}/apps/mx-helper/installations/new" and install in said
    app, secrets = idle.github.apps["mx-helper"], load_secrets(Path())
    assert app.permissions == {"issues": "write", "pull_requests": "write"} | dict.fromkeys(
        ("metadata", "statuses", "checks", "actions"), "read"
    )
    assert (secrets.github_private_key, secrets.webhook_secret) == (app.pem.strip(), app.hook.secret)
    assert not any(secret in said for secret in secrets.hidden)

    assert "not installed" in prbot("doctor").output
    app.install("apache")
    assert prbot("doctor").exit_code == 0
    with server:
        pr, issue = idle.open_pr("asha"), idle.repo.open_issue("asha", body="@mxnet-bot add [doc]")
        asked = pr.comment("asha", "@mxnet-bot add [bug]")
        pr.review("carla", "commented", "@mxnet-bot run ci [clang]")
        until(lambda: asked.reactions and issue.labels == ["Doc"] and len(pr.comments_by("mx-helper[bot]")) == 2)
    assert (pr.labels, idle.started(pr)) == (["Bug"], ["clang"])
