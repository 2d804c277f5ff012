"""The kinds of value in `prbot.yml`, each with its check. `prbot init` checks its answers with them too."""

import os
import re
import ssl
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from bot.config.placeholders import taking


def _shaped(pattern: str, wanted: str, strip: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, clean := value.strip(strip), re.ASCII):
            raise ValueError(f"{value!r} is not {wanted}")
        return clean

    return AfterValidator(check)


def _url(value: str) -> str:
    url = urlsplit(value)
    if url.username or url.password:
        raise ValueError("a URL must not hold credentials; they go in the PRBOT_ variables")
    named = re.fullmatch(r"(?:[\w:%-]{1,63}(?:\.|$))++", url.hostname or "")
    if url.scheme not in ("http", "https") or not named or url.port == 0 or re.search(r"[\s?#<>()]", value):
        raise ValueError("this must be a plain URL, such as https://example.org")
    return value.rstrip("/")


def _jenkins_path(value: str) -> str:
    path = value.strip("/")
    if "://" in path or path.startswith("job/") or {"", ".", ".."} & set(path.split("/")):
        raise ValueError(f"{value!r} is not a full name in Jenkins, such as team/app (with no URL and no job/)")
    return path


def _authority(value: Path, info: ValidationInfo) -> Path:
    path = Path((info.context or {}).get("folder", ""), os.path.expanduser(value))
    if not os.path.isfile(path):
        raise ValueError(f"there is no file {path}")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except OSError:
        raise ValueError(f"{path} is not a certificate in PEM form that this user may read") from None
    return path


def _template(value: str) -> str:
    if re.fullmatch(r"\S+\.(?:md|txt|j2|jinja2?)", value, re.IGNORECASE) and not re.search("{|://", value):
        raise ValueError("this takes the template's text, not a file's name. Write `|`, and indent the text below it")
    return value


def _list_of_one(value: object) -> object:
    """A name may hold a comma, so `a, b` could be one or two. Taken for one, it would leave both unprotected."""
    if isinstance(value, str) and "," in value:
        raise ValueError('put a list in brackets, as in [a, b], or ["a, b"] for one name with a comma')
    return [value] if isinstance(value, str) else value


as_list = BeforeValidator(_list_of_one)
Handle = Annotated[str, _shaped(r"[A-Za-z0-9][\w-]*", "a GitHub login", "@ ")]
Person = Annotated[str, _shaped(r"[A-Za-z0-9][\w-]*(/\w[\w.-]*)?", "a login or an org/team", "@ ")]
RepoName = Annotated[str, _shaped(r"[\w.-]+/(?!\.\.?$)[\w.-]+", "a repository's owner/name", "/ ")]
RepoOrPattern = Annotated[
    str, _shaped(r"[\w.-]+/(?!\.\.?$)[\w.*-]+", "a repository's owner/name, or a pattern such as owner/*", "/ ")
]
Url = Annotated[str, AfterValidator(_url)]
JenkinsPath = Annotated[str, AfterValidator(_jenkins_path)]
BaseJobPath = Annotated[str, AfterValidator(_jenkins_path), taking("base", "name")]
Trusted = Annotated[
    str, _shaped(r"[A-Za-z0-9][\w-]*(/\w[\w.-]*|/\*|\[bot\])?", "a login, an org/team, an org/* or an app[bot]", "@ ")
]
Text = Annotated[str, Field(min_length=1)]
Authority = Annotated[Path, AfterValidator(_authority)]
Names = Annotated[tuple[str, ...], as_list]
Handles = Annotated[tuple[Handle, ...], Field(min_length=1), as_list]
People = Annotated[tuple[Person, ...], as_list]
Label = Annotated[str, Field(min_length=1, max_length=50)]
Template = Annotated[str, AfterValidator(_template)]
