"""The HTTP client tells a certificate that it does not trust from any other failure to connect."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bot.model import Unavailable
from bot.network import HttpClient


@pytest.fixture
def self_signed(tmp_path):
    """The URL of an HTTPS server that answers 501 to everything, and the file with its certificate."""
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=ci"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path / "server.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}", file
        server.shutdown()


def test_a_certificate_is_refused_until_its_authority_is_given(self_signed):
    url, authority = self_signed

    with pytest.raises(Unavailable, match="certificate that is not trusted") as refusal:
        HttpClient("Jenkins", url, None, width=1).request("POST", "/", {}, write=True)

    assert not refusal.value.maybe_done
    assert HttpClient("Jenkins", url, authority, width=1).request("GET", "/", {}, write=False).status == 501
