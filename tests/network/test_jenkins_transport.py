"""Which of Jenkins' answers the bot believes, and how long it waits for them."""

import json
import time

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from bot import network, parallel
from bot.config import JenkinsSettings, Secrets
from bot.jenkins.transport import Transport, parse
from bot.model import Unavailable
from bot.sandbox.jenkins import VERSIONS, Jenkins
from bot.sandbox.server import Fault, Response

JOB, MISSING = "job/app/", "job/gone/"


@pytest.fixture
def jenkins():
    with Jenkins(context_path="/jenkins", quiet_period=0) as server:
        server.add_user("prbot", "tökén")
        server.add_job("app", parameters={"NAME": ""}).add_build(log="x" * 100_000)
        yield server


def connect(url):
    return Transport(JenkinsSettings(url=url), Secrets(jenkins_user="prbot", jenkins_token="tökén"))


@pytest.fixture
def transport(jenkins):
    return connect(jenkins.url)


def download(transport, job=JOB, what="consoleText"):
    with transport.send("GET", f"{job}1/{what}", stream=True) as response:
        return b"".join(response.iter_content(1 << 16)) if response.ok else None


def trigger(transport, job=JOB):
    return transport.send("POST", f"{job}buildWithParameters", {"NAME": "a"}).ok or None


def read(transport, job=JOB):
    return transport.get(job, "name")


every_call = pytest.mark.parametrize("call", [read, download, trigger])


class TestAbsence:
    @every_call
    def test_a_proxy_that_lost_its_route_is_an_outage(self, jenkins, transport, call):
        jenkins.lose_route()
        with pytest.raises(Unavailable) as caught:
            call(transport)
        assert not caught.value.maybe_done
        jenkins.faults.clear()
        assert call(transport)

    @every_call
    def test_an_outage_that_ends_before_the_check_hides_nothing(self, jenkins, transport, call):
        jenkins.fail(status=404, times=1)
        assert call(transport)
        assert len(jenkins.item("app").triggers) == (call is trigger)

    @every_call
    @pytest.mark.parametrize(("version", "cost"), [("newest", 1), ("oldest", 3)])
    def test_a_missing_job_is_missing(self, jenkins, transport, call, version, cost):
        jenkins.version, jenkins.csrf = VERSIONS[version], False
        assert call(transport, MISSING) is None
        assert len(jenkins.requests) == cost

    def test_a_missing_test_report_costs_one_request(self, jenkins, transport):
        assert download(transport, what="testReport/api/json") is None
        assert len(jenkins.requests) == 1

    def test_jobs_that_are_missing_together_share_their_checks(self, jenkins, transport):
        jenkins.version = VERSIONS["oldest"]
        jenkins.drip("/jenkins/api/json", every=0.005, times=99)
        assert parallel.each(lambda _: read(transport, MISSING), range(11)) == [None] * 11
        assert sum(request.path == "/jenkins/api/json" for request in jenkins.requests) < 11

    def test_a_proxy_may_remove_the_header(self, jenkins, transport, monkeypatch):
        monkeypatch.setattr(Jenkins, "identity", {})
        assert read(transport, MISSING) is None

    def test_a_page_that_is_not_jenkins_does_not_show_it_to_be_up(self, jenkins, transport):
        jenkins.faults.append(Fault("/jenkins/api/json", response=Response(200, b"<p>Back soon</p>"), times=99))
        jenkins.lose_route()
        with pytest.raises(Unavailable):
            read(transport)


class TestDeadlines:
    """The limits are scaled down. Each slow answer would take over ten seconds, and would then be a good one."""

    @pytest.fixture(autouse=True)
    def short_limits(self, monkeypatch):
        monkeypatch.setattr(network, "QUICKLY", 0)

    @pytest.mark.parametrize("call", [read, trigger])
    @pytest.mark.parametrize("start", ["headers", "body"])
    def test_an_answer_that_drips_is_given_up(self, jenkins, transport, monkeypatch, call, start):
        jenkins.item("app").permit("prbot", "Read")  # So that the POST's answer has a body too.
        jenkins.drip(every=0.15, start=start)
        with monkeypatch.context() as patch, pytest.raises(Unavailable) as caught:
            patch.setattr(network, "CALL_DEADLINE", 0.4)
            call(transport)
        assert caught.value.maybe_done == (call is trigger)
        assert read(transport)

    @pytest.mark.parametrize("start", ["headers", "body"])
    def test_a_download_that_drips_does_not_get_the_longer_deadline(self, jenkins, transport, monkeypatch, start):
        monkeypatch.setattr(network, "READ_TIMEOUT", 0.4)
        jenkins.drip(every=0.05, start=start)
        with pytest.raises((Unavailable, requests.RequestException)):
            download(transport)

    def test_a_steady_download_goes_on_until_its_own_deadline(self, jenkins, transport, monkeypatch):
        def log():
            for _ in range(8):
                time.sleep(0.1)
                yield b"x" * 100_000

        jenkins.item("app").builds[0].log.write(log)
        monkeypatch.setattr(network, "CALL_DEADLINE", 0.3)
        monkeypatch.setattr(network, "READ_TIMEOUT", 0.7)
        assert len(download(transport)) > 900_000
        monkeypatch.setattr(network, "DOWNLOAD_DEADLINE", 0.3)
        with pytest.raises((Unavailable, requests.RequestException)):
            download(transport)

    def test_a_slow_reader_is_not_a_slow_jenkins(self, transport, monkeypatch):
        monkeypatch.setattr(network, "DOWNLOAD_DEADLINE", 0.8)
        with transport.send("GET", f"{JOB}1/consoleText", stream=True) as response:
            time.sleep(0.9)
            assert len(response.content) > 100_000


def test_parameters_stay_out_of_the_url(jenkins, transport):
    value = "a&b=c #é\n"
    assert transport.send("POST", f"{JOB}buildWithParameters", {"NAME": value, "delay": "0sec"}).status_code == 201
    assert jenkins.requests[-1].query == {"delay": ["0sec"]}
    assert jenkins.item("app").builds[-1].parameters == {"NAME": value}


def test_requests_go_through_the_proxy_that_the_environment_names(jenkins, monkeypatch):
    for name, value in {"http_proxy": jenkins.origin, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    with Jenkins() as behind:
        assert read(connect(f"{behind.origin}/jenkins"))["name"] == "app"
        assert jenkins.requests[-1].origin == behind.origin
        assert not behind.requests


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "\\", "ud83d", "é", '"', "😀"])).map("".join))
def test_half_a_surrogate_pair_spoils_only_itself(text):
    expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert parse(json.dumps({"errorDetails": text}).encode()) == {"errorDetails": expected}


def test_bytes_that_are_not_utf8_spoil_only_themselves():
    assert parse(b'["a\xed\xa0b"]')[0].replace("\ufffd", "") == "ab"
    with pytest.raises(Unavailable):
        parse(b"<html>Sign in</html>")
