"""The simulated Jenkins answers as a real one does, over HTTP."""

import threading
import time
import tracemalloc
from dataclasses import replace

import jenkins as python_jenkins
import pytest
import requests
import time_machine

from bot.sandbox.github import GitHub
from bot.sandbox.jenkins import VERSIONS, Case, Jenkins, Outcome, Parameter, Stage, Step
from bot.sandbox.link import tell_jenkins

REPO = "acme/app"
HEAD, NEXT, BASE, MOVED = ("a" * 40, "b" * 40, "c" * 40, "d" * 40)
PROJECT = "job/team/job/app/"
JOB = PROJECT + "job/PR-1/"


class Client:
    def __init__(self, server, auth=("bot", "token")):
        self.server, self.session = server, requests.Session()
        self.session.auth, self.session.trust_env = auth, False

    def get(self, path, headers=None, stream=False, **params):
        url = f"{self.server.url}/{path}"
        return self.session.get(url, params=params, headers=headers, stream=stream, allow_redirects=False)

    def post(self, path, headers=None, **params):
        url = f"{self.server.url}/{path}"
        return self.session.post(url, params=params, headers=headers, allow_redirects=False)

    def api(self, path, tree=None):
        response = self.get(f"{path}api/json", tree=tree)
        response.raise_for_status()
        return response.json()

    def action(self, path, key, fields=""):
        actions = self.api(path, f"actions[{key}{fields}]")["actions"]
        return next((action[key] for action in actions if key in action), None)


@pytest.fixture
def wait():
    with time_machine.travel(1_800_000_000, tick=False) as clock:
        yield clock.shift


@pytest.fixture
def server(wait):
    with Jenkins(context_path="/jenkins") as server:
        server.add_user("bot", "token", password="password")
        yield server


@pytest.fixture
def http(server):
    return Client(server)


@pytest.fixture
def project(server):
    return server.add_project("team/app", repo=REPO, auto_build=False)


@pytest.fixture
def job(server, project):
    server.push_pr(REPO, 1, HEAD, BASE)
    return project.job("PR-1")


@pytest.fixture
def build(job):
    return job.trigger().build


class TestAuthentication:
    def test_wrong_credentials_are_401_even_where_anonymous_may_read(self, server):
        server.add_user("anonymous", permissions=["Read"])
        assert Client(server, None).get("api/json").status_code == 200
        response = Client(server, ("bot", "wrong")).get("api/json")
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, 'Basic realm="Jenkins"')

    def test_a_bearer_token_is_anonymous(self, server):
        client, bearer = Client(server, None), {"Authorization": "Bearer token"}
        assert client.get("whoAmI/api/json", bearer).json()["anonymous"] is True
        response = client.get("api/json", bearer)
        assert response.status_code == 403
        assert "Authentication required" in response.text

    def test_a_password_needs_a_crumb_from_the_same_session(self, server, job):
        client = Client(server, ("bot", "password"))
        assert "No valid crumb" in client.post(JOB + "build").text
        crumb = {"Jenkins-Crumb": client.api("crumbIssuer/")["crumb"]}
        assert Client(server, ("bot", "password")).post(JOB + "build", crumb).status_code == 403
        assert client.post(JOB + "build", crumb).status_code == 201
        server.restart()
        assert client.post(JOB + "build", crumb).status_code == 403
        assert len(job.triggers) == 1

    def test_the_oldest_wants_a_crumb_with_a_token_unless_protection_is_off(self, server, http, job):
        server.version = VERSIONS["oldest"]
        assert http.post(JOB + "build").status_code == 403
        server.csrf = False
        assert http.get("crumbIssuer/api/json").status_code == 404
        assert http.post(JOB + "build").status_code == 201

    def test_permissions(self, server, http, project, build):
        project.permit("bot", "Read", "Build")
        refused = http.post(JOB + "1/stop")
        assert (refused.status_code, refused.headers["X-Required-Permission"]) == (403, "hudson.model.Item.Cancel")
        assert http.post(JOB + "build").status_code == 201
        assert http.post("queue/cancelItem", id=2).status_code == 422
        project.permit("bot", "Discover")
        refused = http.get(JOB + "api/json")
        assert (refused.status_code, "X-Required-Permission" in refused.headers) == (403, False)
        project.permit("bot")
        assert http.get(JOB + "api/json").status_code == 404
        assert http.api("job/team/")["jobs"] == http.api("queue/")["items"] == []

    def test_a_restart_is_503_and_then_a_new_session(self, server, http, wait):
        before = http.get("api/json").headers
        server.restart(loading=10)
        assert http.get("api/json").status_code == 503
        wait(10)
        after = http.get("api/json").headers
        assert after["X-Jenkins"] == before["X-Jenkins"]
        assert after["X-Jenkins-Session"] != before["X-Jenkins-Session"]


class TestNames:
    def test_names_ignore_case_and_branches_are_escaped_twice(self, server, http, project):
        server.push_branch(REPO, "release/1.x", BASE)
        found = http.api("job/TEAM/job/App/job/Release%252F1.x/")
        assert found["name"] == "release%2F1.x"
        assert found["url"] == "https://jenkins.invalid/jenkins/job/team/job/app/job/release%252F1.x/"
        assert http.get(PROJECT + "job/release%2F1.x/api/json").status_code == 404

    def test_forks_have_strategies_of_their_own(self, server, http, project):
        project.fork_strategies = ("head", "merge")
        server.push_pr(REPO, 1, HEAD)
        server.push_pr(REPO, 2, NEXT, fork=True)
        assert [job["name"] for job in http.api(PROJECT)["jobs"]] == ["PR-1", "PR-2-head", "PR-2-merge"]

    def test_sources_name_the_repository_and_metadata_does_not(self, server, http, project, job):
        assert http.action(PROJECT, "objectUrl") is None
        project.website = "https://acme.example/docs/app"
        assert http.action(PROJECT, "objectUrl") == project.website
        assert http.action(JOB, "objectUrl") == "https://github.com/acme/app/pull/1"
        server.add_project("team/mixed", sources=[None, "acme/lib"])
        listed = http.api("job/team/", "jobs[sources[source[repoOwner,repository]]]")["jobs"]
        sources = [[one["source"] for one in each["sources"]] for each in listed]
        assert [[(one.get("repoOwner"), one.get("repository")) for one in each] for each in sources] == [
            [("acme", "app")],
            [(None, None), ("acme", "lib")],
        ]

    @pytest.mark.parametrize(("version", "has_header"), [("newest", True), ("oldest", False)])
    def test_only_some_404s_say_that_they_are_from_jenkins(self, server, http, build, version, has_header):
        server.version = VERSIONS[version]
        assert ("X-Jenkins" in http.get(PROJECT + "job/PR-2/api/json").headers) == has_header
        assert "X-Jenkins" not in http.get(JOB + "1/testReport/api/json").headers

    def test_a_proxy_without_a_route_answers_404_for_a_while(self, server, http, wait):
        server.lose_route(12)
        response = http.get("api/json")
        assert (response.status_code, "X-Jenkins" in response.headers) == (404, False)
        wait(12)
        assert http.get("api/json").status_code == 200

    @pytest.mark.parametrize("start", ["headers", "body"])
    def test_an_answer_that_drips_is_the_true_one(self, server, http, start):
        server.drip(every=0.0001, start=start)
        assert http.api("", "mode")["mode"] == "NORMAL"

    def test_classes(self, server, http, project):
        server.add_folder("org", organization=True)
        server.add_job("plain", freestyle=True)
        kinds = [job["_class"].rpartition(".")[2] for job in http.api("")["jobs"]]
        assert kinds == ["OrganizationFolder", "FreeStyleProject", "Folder"]


class TestTree:
    @pytest.mark.parametrize(
        ("tree", "numbers"),
        [
            ("builds[number]", [4, 3, 2, 1]),
            ("builds[number]{1,3}", [3, 2]),
            ("builds[number]{2,}", [2, 1]),
            ("builds[number]{,1}", [4]),
            ("builds[number]{1}", [3]),
            ("builds[number]{0,0}", []),
            ("builds[number]{9,12}", []),
            ("builds[*]{0}", [4]),
            ("builds[number]{0},builds[result]{0}", [None]),
            ("builds[result, number]{0}", [None]),
        ],
    )
    def test_grammar(self, http, job, tree, numbers):
        for _ in range(4):
            job.add_build()
        assert [build.get("number") for build in http.api(JOB, tree)["builds"]] == numbers

    def test_bad_syntax_is_500(self, http):
        for tree in ["", "a[", "a]", "a[]", "a,,b", "a{x}", "a{1", "a{1}[b]", "a{,}", "a}"]:
            assert http.get("api/json", tree=tree).status_code == 500, tree

    def test_an_object_without_brackets_is_only_its_class(self, http, build):
        assert http.api(JOB, "lastBuild,typo") == {
            "_class": "org.jenkinsci.plugins.workflow.job.WorkflowJob",
            "lastBuild": {"_class": "org.jenkinsci.plugins.workflow.job.WorkflowRun"},
        }
        assert {} in http.api(JOB + "1/")["actions"]

    def test_builds_stop_at_a_hundred_and_are_brief_without_a_tree(self, http, job):
        for _ in range(101):
            job.add_build()
        plain = http.api(JOB)
        assert (len(plain["builds"]), set(plain["builds"][0])) == (100, {"_class", "number", "url"})

    def test_the_oldest_hides_fields_and_denies_the_queue(self, server, http, job, build):
        job.trigger(delay=5)
        tree = "inQueue,disabled,lastBuild[inProgress]"
        new = http.api(JOB, tree)
        assert (new["inQueue"], new["disabled"], new["lastBuild"]["inProgress"]) == (True, False, True)
        server.version = VERSIONS["oldest"]
        old = http.api(JOB, tree)
        assert (old["inQueue"], "disabled" in old, "inProgress" in old["lastBuild"]) == (False, False, False)


class TestTriggers:
    def test_without_parameters(self, server, http, job):
        assert http.get(JOB + "build").status_code == 405
        assert http.post(JOB + "buildWithParameters").status_code == 400
        server.version = VERSIONS["2.516"]
        assert http.post(JOB + "buildWithParameters").status_code == 500
        for response in (http.post(JOB + "build", X="1"), http.post(JOB + "build")):
            assert (response.status_code, response.content) == (201, b"")
            assert response.headers["Location"] == "http://controller.invalid:8080/jenkins/queue/item/1/"
        assert [(each.user, each.coalesced) for each in job.triggers] == [("bot", False), ("bot", True)]
        assert len(http.action("queue/item/1/", "causes")) == 2
        assert http.get("queue/item/1/").status_code == 404

    @pytest.mark.parametrize(("version", "says_why"), [("oldest", True), ("2.504", False), ("2.516", False)])
    def test_only_the_oldest_says_why_it_answers_500(self, server, http, job, version, says_why):
        server.version, server.csrf = VERSIONS[version], False
        response = http.post(JOB + "buildWithParameters")
        assert (response.status_code, "not parameterized" in response.text) == (500, says_why)

    def test_parameters_arrive_with_the_first_build(self, server, http, project, job):
        project.parameters = {"COMMIT": "", "OS": ["linux", "mac"], "CLEAN": False}
        assert http.post(JOB + "build", delay="0sec").status_code == 201
        assert "Nothing is submitted" in http.post(JOB + "build").text
        assert "expects a form" in http.post(JOB + "build", delay="0sec").text
        url = JOB + "buildWithParameters"
        assert http.post(url, OS="beos").status_code == 500
        assert http.post(url, COMMIT=["x", "y"]).status_code == 500
        assert http.post(url, CLEAN="true", UNDECLARED="1").status_code == 201
        assert job.triggers[-1].parameters == {"COMMIT": "", "OS": "linux", "CLEAN": True}
        assert http.post(url, CLEAN="true").status_code == 303
        assert http.post(url, OS="mac").status_code == 201
        server.version = replace(server.version, coalesced_is_303=False)
        assert http.post(url, OS="mac").status_code == 201
        assert len(job.queued) == 2

    def test_delay(self, http, job, wait):
        http.post(JOB + "build", delay="30sec")
        wait(29)
        assert http.api("queue/item/1/")["why"] == "In the quiet period. Expires in 1.0 sec"
        assert http.post(JOB + "build", delay="1seconds").status_code == 500
        http.post(JOB + "build", delay="999")
        assert len(job.running) == 1
        http.post(JOB + "build", delay="0sec")
        http.post(JOB + "build", delay="0sec")
        assert len(job.running) == 3

    def test_a_veto_is_302_and_a_disabled_job_409(self, http, job):
        job.veto = True
        assert http.post(JOB + "build").status_code == 302
        job.disabled = True
        assert http.post(JOB + "build").status_code == 409
        job.permit("bot", "Read")
        assert [http.post(JOB + verb).status_code for verb in ("build", "buildWithParameters")] == [409, 403]
        assert job.queued == job.triggers == []

    @pytest.mark.parametrize("path", ["team", "team/app"])
    def test_a_job_in_a_disabled_folder_looks_buildable_and_is_vetoed(self, server, http, job, path):
        assert http.api(PROJECT)["buildable"] is True
        server.item(path).disabled = True
        assert (http.api(JOB)["buildable"], http.api(PROJECT)["buildable"]) == (True, False)
        assert [http.post(item + "build").status_code for item in (JOB, PROJECT)] == [302, 500]
        assert job.queued == []
        server.version = VERSIONS["oldest"]
        assert "buildable" not in http.api(PROJECT)

    def test_typed_parameters_in_a_form(self, server, http, job):
        job.parameters = {
            "NAME": Parameter(trim=True),
            "FAST": True,
            "KEY": Parameter("Password", "hidden"),
            "PATCH": Parameter("File"),
        }
        url = f"{server.url}/{JOB}buildWithParameters"
        forms = [{"NAME": " a&b ", "FAST": "yes", "KEY": "one"}, {"NAME": "a&b", "FAST": "false", "KEY": "two"}]
        assert [http.session.post(url, form, allow_redirects=False).status_code for form in forms] == [201, 303]
        assert http.session.post(url, {"NAME": "a"}, params={"NAME": "b"}).status_code == 500
        shown = http.action("queue/item/1/", "parameters", "[name,value]")
        assert {one["name"]: one.get("value") for one in shown} == {"NAME": "a&b", "FAST": False, "KEY": None}
        assert "hidden" not in http.get(JOB + "api/json", depth=3).text
        types = [one["type"] for one in http.api(JOB)["property"][-1]["parameterDefinitions"]]
        assert types == [f"{kind}ParameterDefinition" for kind in ("String", "Boolean", "Password", "File")]

    def test_concurrency(self, http, job):
        job.concurrency = "block"
        first, second = job.trigger(), job.trigger()
        blocked = http.api("queue/item/2/")
        assert blocked["_class"].endswith("$BlockedItem")
        assert blocked["why"].startswith("Build #1 is already in progress")
        first.build.finish()
        job.concurrency = "abort-previous"
        job.trigger()
        assert [build.result for build in job.builds] == ["SUCCESS", "NOT_BUILT", None]
        assert second.build.number == 2

    def test_nothing_starts_while_shutting_down(self, server, http, job):
        server.quiet_down()
        assert http.post(JOB + "build", delay="0sec").status_code == 201
        assert http.api("queue/item/1/")["why"] == "Jenkins is about to shut down"
        server.restart()
        assert http.api(JOB + "1/")["queueId"] == 1


class TestQueue:
    def test_an_item_leaves_before_its_build_exists_and_is_then_forgotten(self, server, http, job, wait):
        server.pending_delay = server.start_delay = 1
        http.post(JOB + "build")
        wait(5)
        assert http.api("queue/item/1/")["pending"] is True
        assert http.post("queue/cancelItem", id=1).status_code == 500
        wait(1)
        assert http.api("queue/item/1/")["executable"] is None
        assert http.api("queue/")["items"] == http.api(JOB)["builds"] == []
        wait(299)
        assert http.api("queue/item/1/")["executable"]["number"] == 1
        assert http.api(JOB + "1/")["timestamp"] == 1_800_000_007_000
        wait(1)
        assert http.get("queue/item/1/api/json").status_code == 404

    def test_a_job_shows_one_item_and_the_queue_is_not_in_order_of_age(self, http, job):
        job.parameters = {"A": ""}
        job.hold()
        for value, delay in enumerate([9, 0, 0, 5]):
            job.trigger(parameters={"A": str(value)}, delay=delay)
        assert http.api(JOB, "queueItem[id]")["queueItem"]["id"] == 2
        assert [item["id"] for item in http.api("queue/", "items[id]")["items"]] == [4, 1, 2, 3]

    def test_cancel(self, server, http, job):
        job.hold("Waiting for the GPU")
        job.trigger()
        assert http.api("queue/item/1/")["why"] == "Waiting for the GPU"
        assert [http.post("queue/cancelItem", id=each).status_code for each in (1, 1, 9)] == [204, 500, 404]
        assert http.api("queue/item/1/")["cancelled"] is True
        server.version = replace(server.version, cancel_tells_outcome=False)
        job.trigger()
        assert [http.post("queue/cancelItem", id=each).status_code for each in (2, 9)] == [302, 302]
        assert http.get("queue/").status_code == 404
        job.release()
        assert job.builds == []

    def test_a_crash_loses_new_items_and_reuses_their_ids(self, server, project, job, wait):
        server.hold()
        saved = job.trigger()
        wait(60)
        lost = project.add_job("PR-2").trigger()
        server.restart(crash=True)
        assert project.add_job("PR-3").trigger().id == lost.id
        server.release()
        assert saved.build.building
        assert lost.build is None

    def test_a_placeholder_is_not_a_queued_build(self, server, http, job, build):
        build.wait_for_agent()
        [item] = http.api("queue/", "items[task[url]]")["items"]
        assert item["task"]["_class"].endswith("$PlaceholderTask")
        assert item["task"]["url"] == JOB + "1/"
        assert http.api(JOB)["inQueue"] is False
        server.version = VERSIONS["oldest"]
        assert "url" not in http.api("queue/")["items"][0]["task"]
        build.finish()
        assert http.api("queue/")["items"] == []


class TestBuilds:
    def test_the_revision_is_fetched_at_the_start_and_shown_later(self, server, http, job, wait):
        server.revision_delay = 3
        http.post(JOB + "build")
        server.push_pr(REPO, 1, NEXT, BASE)
        wait(5)
        server.push_pr(REPO, 1, MOVED, BASE)
        assert http.action(JOB + "1/", "revision") is None
        assert http.api(JOB + "1/")["inProgress"] is False
        wait(3)
        revision = http.action(JOB + "1/", "revision", "[hash,pullHash,merge,target[hash]]")
        assert (revision["pullHash"], revision["merge"], revision["target"]["hash"]) == (NEXT, True, BASE)
        assert "hash" not in revision

    @pytest.mark.parametrize(("strategy", "bases"), [("merge", ["main", "next"]), ("head", ["main"])])
    def test_a_change_of_base_rebuilds_only_merges(self, server, http, project, strategy, bases):
        project.auto_build, project.strategies, server.quiet_period = True, [strategy], 0
        repo = GitHub().add_repo(REPO, default_branch="main")
        tell_jenkins(repo, server)
        pr = repo.open_pr("asha")
        pr.retarget("next")
        paths = [build.path for build in project.job("PR-1").builds]
        revisions = [http.action(path, "revision", "[target[head[name]]]") for path in paths]
        assert [revision["target"]["head"]["name"] for revision in revisions] == bases

    def test_a_conflict_fails_without_a_revision(self, server, http, job):
        server.push_pr(REPO, 1, NEXT, conflict=True)
        build = job.trigger().build
        assert (build.result, build.commit) == ("FAILURE", None)
        assert "Pull request 1 : Not mergeable at" in http.get(JOB + "1/consoleText").text

    def test_a_result_comes_early_and_only_gets_worse(self, http, build, wait):
        build.report("UNSTABLE")
        wait(7)
        state = http.api(JOB + "1/")
        assert (state["building"], state["result"], state["duration"]) == (True, "UNSTABLE", 0)
        build.finish("SUCCESS")
        state = http.api(JOB + "1/")
        assert (state["building"], state["result"], state["duration"]) == (False, "UNSTABLE", 7000)
        build.discard()
        assert http.get(JOB + "1/api/json").status_code == 404

    def test_a_pipeline_stops_building_before_its_result_is_final(self, http, build):
        def state():
            return tuple(http.api(JOB + "1/", "building,duration,result").values())[1:]

        build.end_script("SUCCESS")
        assert state() == (False, 0, "SUCCESS")
        build.finish("FAILURE")
        assert state() == (False, 1, "FAILURE")

    def test_stop_takes_time_and_always_redirects(self, server, http, build, wait):
        server.stop_delay = 2
        assert http.post(JOB + "1/stop").status_code == 302
        assert build.building
        wait(2)
        assert build.result == "ABORTED"
        assert http.post(JOB + "1/stop").headers["Location"].endswith(JOB + "1/")
        assert "Aborted by bot" in http.get(JOB + "1/consoleText").text
        assert len(build.stops) == 2

    def test_kill_ends_a_build_that_ignores_stop(self, http, build):
        build.on_stop = None
        http.post(JOB + "1/stop")
        assert build.building
        http.post(JOB + "1/kill")
        assert "Hard kill!" in http.get(JOB + "1/consoleText").text
        assert build.result == "ABORTED"

    def test_a_rule_finishes_builds_and_one_project_starts_another(self, server, http, project, wait):
        full = server.add_project("team/full", repo=REPO, starts=[project])
        server.auto_finish = lambda build: Outcome("FAILURE", after=10) if build.job.project is full else None
        server.push_pr(REPO, 1, HEAD)
        wait(15)
        assert full.job("PR-1").builds[0].result == "FAILURE"
        assert project.job("PR-1").builds[0].building
        assert http.action(JOB + "1/", "causes", "[upstreamProject]")[0]["upstreamProject"] == "team/full/PR-1"

    @pytest.mark.parametrize(
        ("style", "context", "states"),
        [
            ("plugin", "continuous-integration/jenkins/pr-merge", ["pending", "pending", "error"]),
            ("jenkinsfile", "ci/jenkins/team/app", ["pending", "failure"]),
        ],
    )
    def test_statuses_are_sent_outside_the_lock(self, server, http, project, job, style, context, states):
        seen = []

        def on_status(*status):
            other = threading.Thread(target=http.api, args=(JOB,))
            other.start()
            other.join(2)
            seen.append((*status, other.is_alive()))

        project.statuses, server.on_status = style, on_status
        Client(server).post(JOB + "build", delay="0sec")
        job.builds[0].finish("FAILURE")
        assert [status[3] for status in seen] == states
        assert {(*status[:3], status[-1]) for status in seen} == {(REPO, HEAD, context, False)}
        assert seen[-1][5] == f"https://jenkins.invalid/jenkins/{JOB}1/display/redirect"


class TestScans:
    def test_a_scan_finds_and_builds_what_no_webhook_told(self, server, http, project, wait):
        project.auto_build, server.scan_delay = True, 20
        server.push_pr(REPO, 1, HEAD, notify=False)
        assert http.post(PROJECT + "build", delay="0sec").status_code == 302
        assert http.get(JOB + "api/json").status_code == 404
        wait(20)
        assert http.api(JOB)["inQueue"] is True
        wait(5)
        assert http.action(JOB + "1/", "causes")[0]["_class"] == "jenkins.branch.BranchIndexingCause"

    @pytest.mark.parametrize(("strategy", "builds"), [("merge", 2), ("head", 1)])
    def test_a_moved_base_rebuilds_only_merges(self, server, project, strategy, builds):
        project.auto_build, project.strategies, server.quiet_period = True, [strategy], 0
        server.push_pr(REPO, 1, HEAD)
        server.push_branch(REPO, "main", MOVED)
        project.scan()
        project.scan()
        assert len(project.job("PR-1").builds) == builds

    def test_a_build_by_hand_does_not_count_as_built(self, server, project, job, build):
        project.auto_build, server.quiet_period = True, 0
        project.scan()
        assert [each.commit for each in job.builds] == [HEAD, HEAD]

    def test_five_run_at_once(self, server, wait):
        server.scan_delay = 10
        projects = [server.add_project(f"p{number}", repo=REPO) for number in range(6)]
        server.push_pr(REPO, 1, HEAD, notify=False)
        for project in projects:
            project.scan()
        wait(10)
        assert [bool(project.find("PR-1")) for project in projects] == [True] * 5 + [False]

    def test_an_orphan_is_disabled_by_a_scan_revived_by_reopening_and_deleted_by_policy(
        self, server, http, project, job
    ):
        item = job.trigger(delay=5)
        server.close_pr(REPO, 1)
        state = http.api(JOB)
        assert (state["buildable"], state["disabled"], state["inQueue"]) == (False, False, True)
        assert http.post(JOB + "build").status_code == 409
        project.scan()
        assert item.cancelled
        assert http.api(JOB)["color"] == "disabled"
        server.push_pr(REPO, 1, HEAD)
        assert http.api(JOB)["buildable"] is True
        project.keep_orphans = False
        server.close_pr(REPO, 1)
        project.scan()
        assert http.get(JOB + "api/json").status_code == 404


class TestReports:
    def test_cases_know_their_history_in_this_job(self, server, http, job):
        job.add_build(tests={"t.old": "FAILED", "t.new[1.5]": "PASSED", "t.mended": "FAILED"})
        job.add_build()
        job.add_build(tests={"t.old": "FAILED", "t.new[1.5]": "FAILED", "t.mended": "PASSED"})
        assert http.get(JOB + "2/testReport/api/json").status_code == 404
        assert http.action(JOB + "3/", "failCount") == 2

        def cases(fields):
            [suite] = http.api(JOB + "3/testReport/", f"suites[cases[{fields}]]")["suites"]
            return [tuple(case.values()) for case in suite["cases"]]

        assert cases("age,failedSince,name") == [(3, 1, "old"), (1, 3, "new[1.5]"), (0, 0, "mended")]
        assert cases("status") == [("FAILED",), ("FAILED",), ("PASSED",)]
        server.version = VERSIONS["2.516"]
        assert cases("status") == [("FAILED",), ("REGRESSION",), ("FIXED",)]

    def test_a_matrix_nests_its_reports(self, http, job):
        job.add_build(tests=[Case("t.a", axis="os=linux"), Case("t.a", "FAILED", axis="os=mac")])
        report = http.api(JOB + "1/testReport/")
        assert "suites" not in report
        assert [child["result"]["failCount"] for child in report["childReports"]] == [0, 1]

    def test_stages(self, server, http, job):
        steps = [Step("make", "FAILED")] + [Step("true")] * 100
        job.add_build("FAILURE", stages=[Stage("Build"), Stage("Tests", "FAILED", steps)])
        run = http.get(JOB + "1/wfapi/describe").json()
        assert (run["status"], ["error" in stage for stage in run["stages"]]) == ("FAILED", [False, True])
        assert "stageFlowNodes" not in run["stages"][1]
        shown = http.get(JOB + "1/wfapi/describe", fullStages="true").json()["stages"][1]["stageFlowNodes"]
        assert [step["status"] for step in shown] == ["FAILED"] + ["SUCCESS"] * 99
        server.stage_view = False
        assert http.get(JOB + "1/wfapi/describe").status_code == 404


class TestLogs:
    def test_the_last_lines_land_after_the_end(self, server, http, build, wait):
        server.log_delay = 1
        build.finish()
        assert "Finished" not in http.get(JOB + "1/consoleText").text
        wait(1)
        assert http.get(JOB + "1/consoleText").text.endswith("Finished: SUCCESS\n")

    def test_a_huge_log_costs_no_memory(self, http, job):
        job.add_build(log=lambda: (b"123456789\n" * 50_000 for _ in range(100)))
        tracemalloc.start()
        try:
            size = sum(map(len, http.get(JOB + "1/consoleText", stream=True).iter_content(1 << 19)))
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert size > 50_000_000 > 5 * peak


class TestPythonJenkins:
    NAME = "team/app/PR-1"

    @pytest.fixture
    def client(self, server, monkeypatch):
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        server.location_origin = None  # The library follows redirects.
        return python_jenkins.Jenkins(server.url, "bot", "token", timeout=5)

    def test_the_usual_calls_work(self, client, job, wait):
        number = client.build_job(self.NAME)
        wait(5)
        assert client.get_queue_item(number)["executable"]["number"] == 1
        assert client.get_build_test_report(self.NAME, 1) is None
        client.stop_build(self.NAME, 1)
        assert client.get_build_info(self.NAME, 1)["result"] == "ABORTED"
        assert client.get_build_stages(self.NAME, 1)["stages"] == []

    def test_a_coalesced_trigger_raises_although_it_is_queued(self, client, job):
        job.parameters = {"A": ""}
        client.build_job(self.NAME, {"A": "1"})
        with pytest.raises(python_jenkins.NotFoundException):
            client.build_job(self.NAME, {"A": "1"})
        assert len(job.queued) == 1

    def test_a_path_one_level_short_scans(self, client, project):
        with pytest.raises(python_jenkins.EmptyResponseException):
            client.build_job("team/app")
        assert [(scan.user, scan.at) for scan in project.scans] == [("bot", time.time())]

    def test_an_outage_reads_as_a_missing_job(self, server, client, job):
        assert client.job_exists(self.NAME)
        server.restart(loading=60)
        with pytest.raises(python_jenkins.JenkinsException, match="does not exist"):
            client.get_job_info(self.NAME)

    def test_an_item_that_left_reads_as_a_failed_login(self, client, build):
        client.cancel_queue(99)
        with pytest.raises(python_jenkins.JenkinsException, match="Possibly authentication failed"):
            client.cancel_queue(build.queue_id)

    def test_the_version_is_asked_for_without_credentials(self, server, client):
        with pytest.raises(python_jenkins.BadHTTPException):
            client.get_version()
        assert server.requests[-1].response.status == 403
