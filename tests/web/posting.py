"""Sends a webhook by hand."""

import hmac

import urllib3

from tests.world import SECRET


def sign(body, secret=SECRET):
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


def post(world, body, event="issue_comment", signed=None, **headers):
    """The signature is that of `signed`, or else of the body. A header that is None is left out."""
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": sign(body if signed is None else signed)} | headers
    answer = urllib3.request("POST", f"{world.url}/webhook", body=body, headers={k: v for k, v in headers.items() if v})
    world.settle()
    return answer
