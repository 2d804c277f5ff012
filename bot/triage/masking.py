"""Hides tokens, keys and passwords. Every pattern runs in time linear in the text."""

import re

from bot.model import MASK

WIDTH = 300

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        gh[pousr]_[A-Za-z0-9_][\w.-]{15,}+ | github_pat_\w{20,}+ | gl(?:pat|dt|rt|cbt|ptt)-[\w.-]{16,}+
      | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b
      | (?:xox[a-z]|xapp)[-.][\w.-]{10,}+ | (?<=hooks\.slack\.com/)[\w/]{20,}+ | (?<=/api/webhooks/)[\w/-]{30,}+
      | npm_[A-Za-z0-9]{30,}+ | pypi-Ag[\w-]{20,}+ | rubygems_[0-9a-f]{40,}+ | dckr_pat_[\w-]{20,}+
      | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+ | hf_[A-Za-z0-9]{30,}+ | hv[sb]\.[\w-]{20,}+
      | [sr]k_(?:live|test)_\w{16,}+ | sk-(?:ant|proj)-[\w-]{20,}+ | sk-[A-Za-z0-9]{32,}+ | SG\.[\w.-]{40,}+
      | sq[apu]_[0-9a-f]{40} | AKCp[A-Za-z0-9]{40,}+ | do[por]_v1_[0-9a-f]{40,}+
      | eyJ[\w=-]{12,}+(?:\.[\w=-]++)*+
    )""",
    re.VERBOSE | re.ASCII,
)
_VALUE = r"""(?P<secret>\\?"[^"\n]*+"?|'[^'\n]*+'?|[^\s"'&]++)"""
_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.;-](?:pass|pwd|psw|pat|auth)|secret|token|credentials?|(?-i:_KEY)"
    r"|(?:api|access|secret|private|account|signing|encryption|license|deploy|master|auth)[_.-]?key(?:_base)?)"
    r"(?-i:_[A-Z0-9]{1,20}+){0,2}"
)
_NAME_CUES = "pass pwd psw _pat .pat -pat auth secret token credential key"
_AFTER_A_NAME = tuple(
    (cues.split(), re.compile(pattern, re.IGNORECASE))
    for cues, pattern in (
        ("://", r"://[^\s/:]*+:(?P<secret>[^\s/]+)@"),
        ("://", r"://(?P<secret>[\w.~%-]{20,}+)(?=:[^\s/@]*+@|@)"),
        (
            "authorization cookie",
            r"""(?:authorization|cookie)\\?["']?[ \t]?[:=](?!:)[ \t]*+\\?["']?(?:(?:basic|bearer|token|digest) )?"""
            r"""(?P<secret>[^\n"']++)""",
        ),
        ("bearer", r"\bbearer (?P<secret>[\w.~+/=-]{16,}+)"),
        ("sig key=", r"[?&](?:sig|signature|key|x-amz-signature|x-goog-signature)=(?P<secret>[^\s&\"']++)"),
        (_NAME_CUES, rf"{_NAME}(?:=(?!=)|\\?[\"'] ?(?::|=>|=(?!=)) *+|(?: = |: ++| => )(?=[\"'])){_VALUE}"),
        # Unquoted after a colon, `token` is as often a parser's word: "Unexpected token: }".
        (_NAME_CUES, rf"{_NAME}(?:(?<!\stoken)|(?=.{{2}}[\w.+/=-]{{16}}))(?::[ \t]++| = )(?P<secret>\S++)"),
        (_NAME_CUES, rf"(?<![\w-])-[\w-]{{0,30}}?{_NAME}[ \t]++(?!-){_VALUE}"),
        ("curl", r"""\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{0,100}+:(?P<secret>[^\s"']++)"""),
        ("login sshpass mysql", rf"\b(?:login|sshpass|mysql|mysqldump)\b[^\n]{{0,200}}? -p ?{_VALUE}"),
        ("</", r"<(?:password|passphrase|secret|token)>(?P<secret>[^<\n]++)"),
    )
)
"""Patterns for a secret that only its context gives away, each after the words without which it cannot match."""
_ALL_CUES = {cue for cues, _ in _AFTER_A_NAME for cue in cues}

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"(?<!\S)(?=[^A-Z\s]*+[A-Z])(?=[^a-z\s]*+[a-z])(?=[^\d\s]*+\d)[A-Za-z0-9+/]{60,}+={0,2}$", re.M)
_KEY_TAIL = re.compile(r"(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]++(?=\s*+\Z)")
_SOME_LINES = re.compile(r"(?s:.{1,8000})[^\n]*+")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]")


def mask(text: str) -> str:
    """The text with its secrets replaced by asterisks. Line breaks stay where they are."""
    return "".join(map(_mask_lines, _SOME_LINES.findall(_mask_private_keys(text))))


def presentable(lines: list[str]) -> list[str]:
    """Log lines fit to show: without control characters, masked, and only then shortened."""
    masked = mask(_UNPRINTABLE.sub("", "\n".join(lines))).split("\n") if lines else []
    return [line[: WIDTH - 1] + "…" if len(line.rstrip()) > WIDTH else line.rstrip() for line in masked]


def _mask_lines(text: str) -> str:
    text = _KEY_LINE.sub(MASK, _TOKEN.sub(MASK, text))
    lowered = text.lower()
    cues = [cue for cue in _ALL_CUES if cue in lowered]
    if not cues:
        return text
    lines = zip(text.split("\n"), lowered.split("\n"), strict=True)
    return "\n".join([_mask_after_names(line) if any(map(low.__contains__, cues)) else line for line, low in lines])


def _mask_after_names(text: str) -> str:
    lowered = text.lower()
    for cues, pattern in _AFTER_A_NAME:
        if any(cue in lowered for cue in cues):
            text = pattern.sub(_hide_secret, text)
    return text


def _hide_secret(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK + match.string[match.end("secret") : match.end()]


def _mask_private_keys(text: str) -> str:
    """An excerpt may hold either edge of a key without the other."""
    parts, position, inside = [], 0, False
    for edge in _KEY_EDGE.finditer(text):
        between = text[position : edge.start()]
        if inside:
            between = _blot(between)
        elif edge[1] == "END":
            between = _KEY_TAIL.sub(MASK, between)
        parts += [between, edge[0]]
        position, inside = edge.end(), edge[1] == "BEGIN"
    parts.append(_blot(text[position:]) if inside else text[position:])
    return "".join(parts)


def _blot(text: str) -> str:
    return "\n".join(line and MASK for line in text.split("\n"))
