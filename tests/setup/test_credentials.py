"""GitHub Apps, Enterprise Server and private certificate authorities."""

import ipaddress
import ssl
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bot.model import Unavailable
from bot.network import HttpClient
from tests.setup.apps import use_app
from tests.world import BOT


def minted(world):
    return [call.split("/")[-2] for call in world.calls(world.github) if call.endswith("/access_tokens")]


def label(repo):
    return repo.open_issue("asha", body=f"@{BOT} add [bug]").labels


def test_each_installation_has_one_token_which_is_renewed_before_it_expires(idle):
    app = use_app(idle)
    app.install("acme")
    repos = [idle.repo, *(idle.github.add_repo(name, labels=["Bug"], private=True) for name in ("acme/a", "acme/b"))]
    idle.config["repos"] = {repo.full_name: {} for repo in repos}
    idle.start()
    installations = sorted(str(one.id) for one in app.installations.values())
    assert [label(repo) for repo in repos] == [["Bug"]] * 3
    assert sorted(minted(idle)) == installations

    idle.github.latency = 0.02  # So that many workers want a token while it is being made.
    idle.clock.shift(3601)
    with ThreadPoolExecutor(9) as pool:
        issues = list(pool.map(lambda repo: repo.open_issue("asha", body=f"@{BOT} add [bug]"), repos * 3))
    idle.settle()
    assert [issue.labels for issue in issues] == [["Bug"]] * 9
    assert not any(request.response and request.response.status == 401 for request in list(idle.github.requests))
    assert sorted(minted(idle)) == installations


def test_a_revoked_token_and_a_new_installation_lose_no_command(idle):
    app = use_app(idle)
    idle.secrets["github_private_key"] = app.pem.replace("\n", "\\n")  # As a one-line console takes it.
    idle.start()
    idle.github.tokens.clear()
    assert label(idle.repo) == ["Bug"]
    idle.github.tokens.clear()
    app.install("apache")
    labels_of = idle.repo.open_issue("asha", body=f"@{BOT} add [bug]")
    idle.wait(10)
    assert labels_of.labels == ["Bug"]


@pytest.mark.parametrize("enterprise", [True, False])
def test_writes_are_paced_by_default_except_on_enterprise_server(make_world, enterprise):
    world = make_world(start=False, ci=False, github={"enterprise": enterprise})
    del world.config["github"]["writes_per_minute"]
    world.start()
    names = [f"area-{number}" for number in range(85)]
    issue = world.repo.open_issue("asha")
    world.github.webhooks.echo = False
    for name in names:
        world.repo.add_label(name, deliver=name == names[-1])
    with world.github.webhooks.action(deliver=False):
        issue.applied.extend(map(world.repo.find_label, names))
    issue.comment("carla", f"@{BOT} update [Bug]")  # Each removal is a write.
    assert (issue.labels == ["Bug"]) == enterprise


def certify(folder):
    """A server's TLS context for 127.0.0.1, whose authority is in ca.pem."""
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("ca", "server")}
    names = {name: x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]) for name in keys}
    extensions = {
        "ca": [x509.BasicConstraints(True, None), x509.KeyUsage(*[False] * 5, True, *[False] * 3)],
        "server": [x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])],
    }
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    for name, key in keys.items():
        draft = x509.CertificateBuilder(
            names["ca"],
            names[name],
            key.public_key(),
            x509.random_serial_number(),
            now - timedelta(1),
            now + timedelta(1),
        )
        identifiers = [
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(keys["ca"].public_key()),
        ]
        for extension in extensions[name] + identifiers:
            draft = draft.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        (folder / f"{name}.pem").write_bytes(draft.sign(keys["ca"], hashes.SHA256()).public_bytes(pem))
    private = keys["server"].private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "server.key").write_bytes(private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return context


@pytest.mark.parametrize(("name", "key"), [("github", "api_url"), ("jenkins", "url")])
def test_a_private_authority_is_trusted_only_once_it_is_named(idle, prbot, name, key):
    service = getattr(idle, name)
    (service.stop if name == "jenkins" else super(type(service), service).stop)()
    service.start(tls=certify(idle.folder))
    idle.config[name][key] = service.url
    result = prbot("doctor", "--config", idle.write_config(), env=idle.env)
    assert result.exit_code == 1 and f"Set {name}.ca_file" in result.output
    assert idle.calls(service) == []

    idle.config[name]["ca_file"] = "ca.pem"  # Beside the configuration, which is not the working folder.
    pr = idle.start().open_pr("asha")
    pr.comment("asha", f"@{BOT} add [bug] and run ci [clang]")
    assert (pr.labels, idle.started(pr)) == (["Bug"], ["clang"])


def test_the_server_names_an_untrusted_certificate_as_the_cause(idle):
    idle.jenkins.stop()
    idle.jenkins.start(tls=certify(idle.folder))
    with pytest.raises(Unavailable, match="certificate that is not trusted") as refusal:
        HttpClient("Jenkins", idle.jenkins.url, None, width=1).request("POST", "/", {}, write=True)
    assert not refusal.value.maybe_done
