from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.triage import mask
from tests.triage.logs import read

BODY = "Zq7x" * 9
KEY_EDGE = "-----{} RSA PRIVATE" + " KEY-----"
TOKENS = [
    "gh" + "p_" + BODY,
    "gh" + "s_" + "12345_" + ".".join([BODY * 20] * 3),
    "github" + "_pat_" + BODY,
    "gl" + "pat-" + BODY,
    "AK" + "IA" + "ZQ7X" * 4,
    "xo" + "xb-" + "12-" + BODY,
    "np" + "m_" + BODY,
    "py" + "pi-Ag" + BODY,
    "ey" + "J" + ".".join([BODY] * 3),
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:4])
def test_a_token(token):
    assert mask(f"using '{token}' now") == "using '****' now"


@pytest.mark.parametrize(
    "template",
    [
        "git clone https://asha:{}@git.example/app",
        "git clone https://asha@mail.example:p@{}@git.example/app",
        "git clone https://{}{}{}@git.example/app",
        "> Authorization: Basic {}",
        '{{"authorization": "Bearer {}"}}',
        "Set-Cookie: session={}",
        "DB_PASSWORD={}",
        "export AWS_SECRET_ACCESS_KEY='two {}'",
        "STRIPE_KEY={}",
        "DEPLOY_TOKEN_2={}",
        '{{"client_secret": "two {}"}}',
        "password: {}",
        "api_key = {}",
        "//registry.example/:_authToken={}",
        "https://files.example/a?x=1&sig={}",
        "deploy --token {}",
        "curl -s -u asha:{} https://files.example",
        "docker login -u asha -p {}",
        "<password>{}</password>",
    ],
)
def test_a_secret_that_its_context_gives_away(template):
    masked = mask(template.format(*["hunter2x"] * 3))
    assert "hunter2x" not in masked
    assert "****" in masked


@pytest.mark.parametrize(
    "line",
    [
        "SyntaxError: Unexpected token: }",
        "FAILED tests/test_auth.py::test_token_expires - KeyError: 'password'",
        "test cookie::parses ... ok",
        "commit " + "0123abcd" * 5,
        "https://files.example:8443/a/b@2",
        "assert token == expected",
        "mkdir -p build",
    ],
)
def test_ordinary_text_stays(line):
    assert mask(line) == line


@pytest.mark.parametrize("part", [slice(None), slice(2), slice(1, None), slice(1, 3)])
def test_any_part_of_a_private_key(part):
    lines = [KEY_EDGE.format("BEGIN"), BODY * 2, BODY * 2, "Zq7x==", KEY_EDGE.format("END")][part]
    masked = mask("\n".join(lines))
    assert "Zq7x" not in masked
    assert masked.count("\n") == len(lines) - 1


@pytest.mark.parametrize("padding", [270, 285, 1980])
def test_a_secret_is_masked_before_its_line_is_cut(padding):
    assert "Zq7x" not in read(f"error: {'x' * padding} {TOKENS[0]} and so on").text


def test_nothing_in_a_reading_holds_a_secret():
    token = TOKENS[0]
    coloured = f"{token[:9]}\x1b[1m{token[9:]}"
    reading = read(f"--- PASS: TestA/{token} (1.00s)\n--- FAIL: TestB/{token} (1.00s)\n    got {coloured}\n")
    assert reading.failures[0].message == "got ****"
    assert "Zq7x" not in str(asdict(reading))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.text(), st.sampled_from(TOKENS), st.text())
def test_a_token_is_masked_in_any_text_and_lines_are_kept(before, token, after):
    text = f"{before} {token} {after}"
    assert token[-12:] not in mask(text)
    assert mask(text).count("\n") == text.count("\n")
