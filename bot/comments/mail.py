"""Finds where an e-mail reply stops and the mail that it quotes without `>` begins."""

import re

from . import limits
from .characters import BLOCK, INERT_AT, LINK, QUOTE, plain

_FOOTERS = ("Reply to this email directly", "You are receiving this because")
_LONGEST_HEADING = 300

_WROTE = re.compile(
    r"wrote|writes|schrieb|écrit|escribi|escreveu|escriure|scritto|schreef|geschreven|skrev|skrifaði|kirjoitti|kirjutas"
    r"|napisa|pisze|napsal|napísal|írta|scris|yazdı|menulis|viết|rašė|rakstīja|έγραψε|писа|пишет|пише|כתב|كتب|نوشت"
    r"|लिखा|เขียน|写道|寫道|書きました|メッセージ|メール|작성"
)
_ADDRESS = re.compile(rf"[\w*][@{INERT_AT}][\w*-]+\.[\w*]")
_GITHUB_ADDRESS = re.compile(rf"\*[@{INERT_AT}]\*+\.\*|(?:notifications|noreply)[@{INERT_AT}]")
_BRACKETED_ADDRESS = re.compile(rf"[@{INERT_AT}][\w*.-]++ ?[>{LINK}]")
_RUN_IN = re.compile(rf"(?:wrote|écrit|escribió|写道|[>{LINK}])[^\S\n]?[:：](?=[^\S\n]*+[^\s*])")
_YEAR = re.compile(r"(?<!\d)(?:20\d\d|\d\d?[./]\d\d?[./]\d\d)(?!\d)")
_TIME = re.compile(r"(?<![\d:.])\d\d?[:.h]\d\d(?!\d)")
_DATED = re.compile(r"(?:on|am|le|el|il|em|op|den|dne|w dniu|på|pada|vào) |在|\d")
_DIVIDER = re.compile(
    r"(?:[-_=—*]{2,} ?|^begin )"
    r"(?:original(?: message| e?-?mail)?|(?:forwarded|replied|reply) message"
    r"|ursprüngliche nachricht|original-?nachricht"
    r"|message d'origine|message original|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht"
    r"|(?:ursprungligt|original) ?meddelande|oprindelig meddelelse|opprinnelig melding|alkuperäinen viesti"
    r"|oryginalna wiadomość|wiadomość oryginalna|původní (?:zpráva|e-mail)|(?:исходное|пересылаемое) сообщение"
    r"|原始邮件|原始郵件|回复的原邮件|元のメッセージ|원본 (?:메시지|메일))"
    r" ?(?:[-_=—*]{2,}|:$)"
)
_FROM = re.compile(
    r"[*| ]*(?:from|von|de|da|van|från|fra|od|lähettäjä|feladó|kimden|dari|từ|από|от|від|מאת|من|发件人|寄件者|寄件人"
    r"|差出人|送信者|보낸 ?사람)[* ]*[:|]"
)
_FIELD = re.compile(r"[*| ]*[^\W\d][\w -]{0,20}[* ]*[:|]")
_MAIL_FIELD = re.compile(
    r"[*| ]*(?:sent|subject|gesendet|betreff|envoyé|objet|enviado|asunto|发送时间|主题|件名)[* ]*:"
)


def own_words(text: str) -> str:
    """The prose without a quoted mail. Where the quote has `>`, what follows it is the writer's and stays."""
    footer = _earliest(*(text.find(words) for words in _FOOTERS if words in text))
    own = text[:footer]
    head = own[: limits.MAX_MAIL_LENGTH]
    heading = _heading(head, certain=footer is not None) if "\n" in head.strip() else None
    if (start := _earliest(_run_in_heading(head), heading)) is not None:
        return text[:start]
    if footer is not None and all(words in text for words in _FOOTERS):
        # GitHub's footer shows that a mail is quoted, but not from where. Only the opening can be the writer's.
        opening, _, rest = own.strip().partition("\n\n")
        return opening if rest.strip("\n —-") else ""
    return text


def _earliest(*positions: int | None) -> int | None:
    return min((position for position in positions if position is not None), default=None)


def _run_in_heading(text: str) -> int | None:
    """Where the quote starts in a mail that has lost its line ends, so that it follows the attribution directly."""
    previous = 0
    for colon in _RUN_IN.finditer(text):
        line = plain(text[max(previous, colon.end() - _LONGEST_HEADING) : colon.end()].rpartition("\n")[2]).lower()
        if _ADDRESS.search(line) and _is_attribution(line):
            return colon.end()
        previous = colon.end()
    return None


def _heading(text: str, *, certain: bool) -> int | None:
    """Where the first heading of a quoted mail starts. `certain`: the mail is known to be quoted without `>`."""
    spans = [line.span() for line in re.finditer(r"\S.*", text)]
    lines = [plain(text[start:end][:_LONGEST_HEADING]).strip().lower() for start, end in spans]
    for index, line in enumerate(lines):
        start, following = spans[index][0], lines[index + 1 : index + 5]
        if _DIVIDER.search(line) or (_FROM.match(line) and _is_header(line, following)):
            return start
        if not line.rstrip("*").endswith((":", "--")):
            continue
        if following[:1] in ([QUOTE], [BLOCK]) and not certain:  # Markdown has already set that quote apart.
            continue
        if _is_attribution(line):
            return start
        is_wrapped = index > 0 and start == spans[index - 1][1] + 1
        if is_wrapped and _is_attribution(f"{lines[index - 1]} {line}"):
            return start
    return None


def _is_header(line: str, following: list[str]) -> bool:
    """Whether a `From:` line opens the fields of a mail, and is not one half of "From: 1.2, To: 1.3"."""
    fields = [field for field in following if _FIELD.match(field)]
    if any("[patch" in field for field in fields):  # The output of `git format-patch`.
        return False
    if _ADDRESS.search(line):
        return bool(fields or _GITHUB_ADDRESS.search(line))
    return len(fields) > 1 and any(_MAIL_FIELD.match(field) or _ADDRESS.search(field) for field in fields)


def _is_attribution(line: str) -> bool:
    """Whether a line says who wrote a mail. "As Ana wrote:" does not: a mail program adds an address or a date."""
    if _WROTE.search(line):
        signs = (_YEAR.search(line), _TIME.search(line), _DATED.match(line.lstrip("-* ")))
        return bool(_ADDRESS.search(line)) or sum(map(bool, signs)) > 1
    if _BRACKETED_ADDRESS.search(line):
        return bool(_GITHUB_ADDRESS.search(line) or _YEAR.search(line) or _TIME.search(line))
    return bool(_GITHUB_ADDRESS.search(line) and _TIME.search(line))
