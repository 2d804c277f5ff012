"""The simulated Jenkins: shared jobs, downstream builds, the flow graph and organization folders."""

import pytest
import time_machine

from bot.sandbox.jenkins import VERSIONS, Checkout, Jenkins, Outcome, Stage, Step
from tests.sandbox.test_jenkins import BASE, HEAD, NEXT, REPO, Client

PARAMETERS = {"PR": "", "SHA": ""}


@pytest.fixture
def wait():
    with time_machine.travel(1_800_000_000, tick=False) as clock:
        yield clock.shift


@pytest.fixture
def server(wait):
    with Jenkins(quiet_period=0) as server:
        server.add_user("bot", "token")
        server.push_pr(REPO, 1, HEAD, BASE)
        yield server


@pytest.fixture
def http(server):
    return Client(server)


def causes(http, build):
    actions = http.api(build.path, "actions[causes[*]]")["actions"]
    found = [cause for action in actions for cause in action.get("causes", ())]
    return {cause["_class"].replace("$", ".").rpartition(".")[2]: cause for cause in found}


def console(http, build):
    return http.get(f"{build.path}consoleText").text


class TestSharedJobs:
    def test_a_freestyle_job_takes_turns_and_merges_equal_requests(self, server, http):
        job = server.add_job("check", freestyle=True, parameters=PARAMETERS)
        statuses = [http.post("job/check/buildWithParameters", PR=pr).status_code for pr in (1, 2, 3, 2)]
        assert statuses == [201, 201, 201, 303]
        assert http.api(job.path)["concurrentBuild"] is False
        assert [item["why"][:8] for item in http.api("queue/")["items"]] == ["Build #1"] * 2
        assert [http.post(f"job/check/1/{verb}").status_code for verb in ("term", "kill", "stop")] == [404, 404, 302]
        assert [(build.parameters["PR"], build.result) for build in job.builds] == [("1", "ABORTED"), ("2", None)]

    def test_a_pipeline_that_aborts_the_previous_build_still_reads_as_concurrent(self, server, http):
        job = server.add_job("check", parameters=PARAMETERS, concurrency="abort-previous")
        first, second = (job.trigger(parameters={"PR": pr}).build for pr in "12")
        assert (first.result, http.api(job.path)["concurrentBuild"]) == ("NOT_BUILT", True)
        assert http.post(f"{second.path}term").status_code == 302
        assert second.result == "ABORTED"

    def test_only_freestyle_builds_wait_for_an_executor(self, server, http):
        server.executors = 1
        first, second, third = (server.add_job(name, freestyle=True).trigger() for name in "abc")
        assert server.add_job("pipeline").trigger().build.building
        waiting = http.api(f"queue/item/{second.id}/")
        assert (waiting["buildable"], waiting["why"]) == (True, "Waiting for next available executor")
        first.build.finish()
        assert (second.build.building, third.build) == (True, None)
        server.executors = 2
        server.release()
        assert third.build.building

    def test_a_build_shows_only_declared_parameters(self, server, http):
        build = server.add_job("check", parameters={"PR": ""}).trigger(parameters={"PR": "1", "sha1": HEAD}).build
        build.job.parameters = {"sha1": ""}
        assert [one["name"] for one in http.action(build.path, "parameters", "[name]")] == ["PR"]

    @pytest.mark.parametrize(
        ("checkout", "built", "shown"),
        [
            (Checkout(REPO, "{SHA}"), HEAD, True),
            (Checkout(REPO, "refs/pull/{PR}/head"), NEXT, True),
            (Checkout(REPO, "refs/pull/{PR}/merge"), NEXT, False),
            (Checkout(REPO, "{SHA}", merge_into="main"), HEAD, False),
        ],
    )
    def test_the_job_decides_what_it_checks_out(self, server, http, wait, checkout, built, shown):
        server.revision_delay, statuses = 3, []
        server.on_status = lambda *status: statuses.append(status)
        job = server.add_job("check", parameters=PARAMETERS, checkouts=[Checkout("acme/library", "main"), checkout])
        build = job.trigger(parameters={"PR": "1", "SHA": HEAD}).build
        assert http.action(build.path, "remoteUrls") is None
        server.push_pr(REPO, 1, NEXT)
        wait(3)
        build.finish()
        actions = http.api(build.path, "actions[remoteUrls,lastBuiltRevision[SHA1],revision]")["actions"]
        shas = {one["remoteUrls"][0]: one["lastBuiltRevision"]["SHA1"] for one in actions if "remoteUrls" in one}
        assert (build.commit, len(shas)) == (built, 2)
        assert (shas["https://github.com/acme/app.git"] in (HEAD, NEXT)) == shown
        assert (shas["https://github.com/acme/app.git"] == built) == shown
        assert not statuses and not any("revision" in action for action in actions)

    def test_a_ref_outlives_its_pull_request_and_a_missing_one_fails_the_build(self, server):
        job = server.add_job("check", parameters=PARAMETERS, checkouts=[Checkout(REPO, "refs/pull/{PR}/head")])
        server.close_pr(REPO, 1)
        builds = [job.trigger(parameters={"PR": pr}).build for pr in ("1", "9", "")]
        assert [(build.commit, build.result) for build in builds] == [(HEAD, None), *[(None, "FAILURE")] * 2]

    def test_a_rebuild_is_a_persons_with_the_same_parameters(self, server, http):
        old = server.add_job("check", parameters=PARAMETERS).add_build("FAILURE", parameters={"PR": "1"})
        new = old.rebuild("carla").build
        found = causes(http, new)
        assert (found["UserIdCause"]["userId"], found["RebuildCause"]["upstreamBuild"]) == ("carla", 1)
        assert new.parameters == old.parameters
        assert http.action(new.path, "remoteUrls") is None


class TestDownstream:
    @pytest.mark.parametrize(
        ("version", "name", "has_message"), [("newest", "team/child", True), ("2.504", "team » child", False)]
    )
    def test_a_failed_child_ends_its_parent(self, server, http, version, name, has_message):
        server.version = VERSIONS[version]
        parent = server.add_job("parent").trigger().build
        child = parent.start_child(server.add_job("team/child"), stage="Test", skips=["Deploy"]).build
        child.finish("FAILURE", log="error: no such header")
        log = console(http, parent)
        assert "Starting building: team » child #1\nBuild team » child #1 completed: FAILURE\n" in log
        assert (parent.result, "header" in log) == ("FAILURE", False)
        description = causes(http, parent)["DownstreamFailureCause"]["shortDescription"]
        assert description.startswith(f"{name} #1 completed with status FAILURE")
        upstream = causes(http, child)["BuildUpstreamCause"]
        assert (upstream["upstreamProject"], upstream["upstreamBuild"]) == ("parent", 1)
        assert "upstreamCauses" not in upstream
        stages = http.get(f"{parent.path}wfapi/describe", fullStages="true").json()["stages"]
        assert [(one["status"], len(one["stageFlowNodes"])) for one in stages] == [("FAILED", 1), ("FAILED", 0)]
        assert {one["error"]["message"] for one in stages} == {description if has_message else None}
        assert stages[1]["error"]["type"].endswith("FlowInterruptedException")

    def test_without_propagate_the_parent_goes_on(self, server):
        parent = server.add_job("parent").trigger().build
        parent.start_child(server.add_job("child"), propagate=False).build.finish("FAILURE")
        assert (parent.building, parent.result) == (True, None)

    def test_a_stop_reaches_only_the_children_that_are_waited_for(self, server, http):
        parent = server.add_job("parent").trigger().build
        (held := server.add_job("held")).hold()
        running, queued = parent.start_child(server.add_job("running")), parent.start_child(held)
        free = parent.start_child(server.add_job("free"), wait=False)
        http.post(f"{parent.path}stop")
        assert (parent.result, running.build.result, queued.cancelled) == ("ABORTED", "ABORTED", True)
        assert free.build.building and "DownstreamFailureCause" not in causes(http, parent)

    def test_freestyle_and_multijob_parents_list_their_children(self, server, http):
        child, held = server.add_job("child"), server.add_job("held")
        held.hold()
        parent = server.add_job("parent", freestyle=True).trigger().build
        parent.start_child(child).build.finish("UNSTABLE")
        multi = server.add_job("multi", multijob=True).trigger().build
        multi.start_child(held), multi.start_child(child).build.finish("FAILURE")
        [triggered] = http.action(parent.path, "triggeredBuilds", "[number,url,result]")
        assert (triggered["url"], triggered["result"], parent.result) == (f"{child.url}1/", "UNSTABLE", "UNSTABLE")
        [listed] = http.api(multi.path, "subBuilds[jobName,buildNumber,result,url]")["subBuilds"]
        assert (listed["url"], listed["result"], multi.building) == ("job/child/2/", "FAILURE", True)

    def test_a_matrix_runs_its_configurations_and_old_ones_stand_in(self, server, http):
        job = server.add_job("ports", axes={"os": ["linux", "mac"], "arch": ["arm"]}, parameters=PARAMETERS)
        job.auto_finish = Outcome("SUCCESS")
        assert job.trigger().build.result == "SUCCESS"
        job.auto_finish, job.configurations["arch=arm,os=mac"].disabled = None, True
        parent = job.trigger(parameters={"PR": "1"}).build
        run = parent.configuration("arch=arm,os=linux")
        run.finish("UNSTABLE", log="1 failed", tests={"t.io": "FAILED"})
        runs = http.api(parent.path, "runs[number,url,result]")["runs"]
        assert [(one["url"].removeprefix(job.url), one["result"]) for one in runs] == [
            ("arch=arm,os=linux/2/", "UNSTABLE"),
            ("arch=arm,os=mac/1/", "SUCCESS"),
        ]
        assert "1 failed" in http.get("job/ports/arch=arm,os=linux/2/consoleText").text
        assert http.get("job/ports/job/arch=arm,os=linux/2/api/json").status_code == 404
        assert (parent.result, "1 failed" in console(http, parent)) == ("UNSTABLE", False)
        assert causes(http, run)["UpstreamCause"]["upstreamBuild"] == 2
        assert http.api(f"{parent.path}testReport/")["childReports"][0]["result"]["failCount"] == 1

    def test_stopping_a_matrix_stops_running_and_queued_configurations(self, server, http):
        server.executors = 1
        parent = server.add_job("ports", axes={"os": ["linux", "mac"]}).trigger().build
        assert len(http.api("queue/")["items"]) == 1
        http.post(f"{parent.path}stop")
        assert (parent.result, parent.configuration("os=linux").result) == ("ABORTED", "ABORTED")
        assert http.api("queue/")["items"] == parent.job.configurations["os=mac"].builds == []


class TestFlowGraph:
    def nodes(self, http, build):
        nodes = http.action(build.path, "nodes", "[id,displayName,iconColor,parents]")
        return {node["id"]: node for node in sorted(nodes, key=lambda node: int(node["id"]))}

    def test_branches_have_logs_of_their_own_without_any_plugin(self, server, http):
        branches = {"linux": [Step("make", "FAILED", log="one\ntwo\n")], "mac": [Stage("Unit", steps=[Step("true")])]}
        build = server.add_job("check").add_build("FAILURE", stages=[Stage("Test", "FAILED", branches=branches)])
        nodes = self.nodes(http, build)
        red, quiet = (node for node in nodes.values() if node["_class"].endswith("StepAtomNode"))
        assert (red["iconColor"], quiet["iconColor"]) == ("red", "blue")
        assert nodes[red["parents"][0]]["displayName"] == "Branch: linux"
        [join] = (node for node in nodes.values() if len(node["parents"]) > 1)
        assert [nodes[end]["iconColor"] for end in join["parents"]] == ["red", "blue"]
        kinds = [node["_class"] for node in nodes.values()]
        assert sum(kind.endswith("StartNode") for kind in kinds) == sum(kind.endswith("EndNode") for kind in kinds)
        stages = http.get(f"{build.path}wfapi/describe").json()["stages"]
        assert [nodes[stage["id"]]["displayName"] for stage in stages] == ["Test", "Unit"]

        server.stage_view = False
        url = build.path + "execution/node/{id}/log/logText/progressiveText"
        texts = [http.get(url.format(**red), start=start).text for start in (0, 4, 8, 9)]
        assert texts == ["one\r\ntwo\r\n", "two\r\n", "", "one\r\ntwo\r\n"]
        assert http.get(url.format(**red)).headers["X-Text-Size"] == "8"
        assert http.get(url.format(**quiet)).status_code == 404
        assert "one\ntwo\n" in console(http, build)

    def test_a_caught_error_colours_only_its_step_and_a_running_stage_has_no_end(self, server, http):
        caught = Stage("Lint", "FAILED", [Step("lint", "FAILED")], error=None)
        running = Stage("Test", "IN_PROGRESS", [Step("make", "IN_PROGRESS")])
        build = server.add_job("check").add_build(None, stages=[caught, running])
        coloured = [node for node in self.nodes(http, build).values() if node["iconColor"] != "blue"]
        assert [(node["displayName"], node["iconColor"]) for node in coloured] == [
            ("Shell Script", "red"),
            ("Shell Script", "blue_anime"),
        ]


def test_an_organization_gains_and_loses_projects(server, http, wait):
    server.scan_delay = 10
    acme = server.add_folder("acme", organization=True)
    acme.add_repo(REPO, notify=False)
    acme.add_repo("acme/heard")
    acme.add_repo("other/heard")
    assert [job["name"] for job in http.api(acme.path)["jobs"]] == ["heard"]
    assert acme.project("heard").sources == ("acme/heard",)
    assert (http.post(f"{acme.path}build").status_code, len(acme.scans)) == (302, 1)
    wait(20)
    assert acme.project("app").job("PR-1").builds[0].commit == HEAD
    acme.repos.remove(REPO)
    acme.scan()
    wait(10)
    assert http.api("job/acme/job/app/")["buildable"] is False
