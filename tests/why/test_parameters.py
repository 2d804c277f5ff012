"""Where log text is withheld, so are a test's parameters, however its runner spells them."""

import pytest

from bot.replies.why_tests import shown_name
from tests.why.staging import breaks, fails, passes
from tests.world import BOT

# Each name is cut at the `|`, and ends as the second item does.
CUT = [
    ("tests/test_a.py::test_user[|admin-hunter]", "…]"),
    ("test_user[|]hunter[b]", "…]"),
    ("test_user[|hunter and the name was cut he", "…]"),
    ('Users.Login(|user: "admin", password: "hunter")', "…)"),
    ("org.a.UserTest.login(|String)[1] hunter", "…)"),
    ("org.a.UserTest.login(|) hunter", "…)"),
    ("org.a.UserTest.login{|hunter}", "…}"),
    ("org.a.UserTest.[|1] admin, hunter", "…]"),
    ("org.a.UserTest.1:| hunter", "…"),
    ("org.a.UserTest.1 =|> hunter", "…"),
    ("org.a.UserTest.testLogin |hunter", "…"),
    ("[|1] admin, hunter", "…]"),
    ("Login<|hunter>", "…>"),
    ('testLogin |with data set "hunter"', "…"),
    ("UserTest::testLogin#|hunter", "…"),
    ("UserTest::testLogin@|hunter", "…"),
    ("example.org/auth.TestLogin/|admin_hunter", "…"),
    ("TestLogin/|admin::hunter", "…"),
    ("FuzzLogin/|hunter", "…"),
    ("Users/Login.Works/|hunter", "…"),
    ("Login.works/|hunter", "…"),
    ("LoginTest.login user=|admin, password=hunter", "…"),
    ("connects to postgres:|//admin:hunter@db", "…"),
    ("t.Login.test_user_0_|hunter", "…"),
    ("t.Login_0_|hunter.test_user", "…"),
    ("tests::login::case_1_|hunter", "…"),
    ("tests::login::user_1_|hunter::role_2_admin", "…"),
    ("Login -|- @1.1 hunter", "…"),
    ("Login -| hunter", "…"),
    ("Login #|1.1: hunter", "…"),
    ("logs in as '|hunter'", "…'"),
    ("logs in as “|hunter”", "…"),
]
WHOLE = [
    *("SumTest adds()", "Tests/test_a.py::test_sum", "src/a.b/c.py::test_d", "t.test_sum_1_2d.test_a"),
    *("the parser doesn't crash if a < b", "UserTest#test_login", "parallel/test-fs-watch", "//src/io:read_test"),
    *("org.a.Outer$Inner.adds an item", "example.org/auth.TestLogin", "App\\UserTest::testLogin", "C++ :: a/b.ll"),
]


@pytest.mark.parametrize(("name", "end"), CUT)
def test_a_name_ends_where_its_parameters_begin(name, end):
    assert shown_name(name.replace("|", ""), logs=False) == name.partition("|")[0] + end


@pytest.mark.parametrize("name", WHOLE)
def test_a_name_without_parameters_is_shown_whole(name):
    assert shown_name(name, logs=False) == name


def test_a_leading_tag_does_not_hide_the_title():
    assert shown_name("[chromium] logs in (hunter)", logs=False) == "[…] logs in (…)"


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("FAILED tests/test_a.py::test_login[hunter] - KeyError: 'user'", "tests/test_a.py::test_login[…]"),
        ("[ERROR] login(hunter)  Time elapsed: 0.1 s  <<< FAILURE!", "login(…)"),
        ("[ERROR] login[hunter](org.a.UserTest)  Time elapsed: 0.1 s  <<< FAILURE!", "org.a.UserTest.login[…]"),
        ("UserTest > login() > hunter FAILED", "UserTest.login(…)"),
        ("--- FAIL: FuzzLogin/hunter (0.01s)", "FuzzLogin/…"),
        ("[  FAILED  ] Login.Works/hunter (1 ms)", "Login.Works/…"),
        ("test login::case_1_hunter ... FAILED", "login::case_1_…"),
    ],
)
def test_a_name_from_a_log_loses_its_parameters(make_stage, line, shown):
    stage = make_stage(private=False)
    stage.build(breaks(line))
    reply = stage.why()
    assert f"`{shown}`" in reply
    assert "hunter" not in reply


def test_no_command_posts_a_parameter(make_stage):
    stage, name = make_stage(private=False), "t.Login.test_user_0_hunter"
    stage.base(passes(name), fails(test=name))
    stage.build(fails(test=name))
    stage.why()
    stage.pr.comment("carla", f"@{BOT} track")
    stage.build(fails(test=name, result=None))
    stage.pr.comment("asha", f"@{BOT} status")
    issue = stage.world.repo.threads[2]
    posted = [*stage.world.replies(stage.pr), issue.title, issue.body]
    assert ["test_user_0_…" in text for text in posted] == [True] * 5
    assert not any("hunter" in text for text in [*posted, *stage.world.replies(issue)])
