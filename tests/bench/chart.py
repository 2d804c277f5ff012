"""The main table as an SVG. It has no background, and its mid-tones read on light and dark pages alike."""

from html import escape

OURS, PEER, INK = "#2f81f7", "#c9781c", "#767e89"
WIDTH, LEFT, LONGEST, TOP, ROW, BAR = 860, 380, 340, 52, 50, 16


def draw(figures):
    height = TOP + ROW * len(figures)
    parts = [
        _text(0, 23, "Shorter is better. Each row has its own scale."),
        *(_bar(LEFT, 10, BAR, OURS), _text(LEFT + 22, 23, "prbot", OURS)),
        *(_bar(LEFT + 90, 10, BAR, PEER), _text(LEFT + 112, 23, "Probot app", PEER)),
    ]
    for index, figure in enumerate(figures):
        parts += _row(figure, TOP + ROW * index)
    spoken = "; ".join(f"{one.name}: prbot {one.show(one.ours)}, Probot app {one.show(one.peer)}" for one in figures)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" '
        'role="img" font-family="system-ui, Segoe UI, Helvetica, Arial, DejaVu Sans, sans-serif" font-size="13">'
    )
    title = f"<title>prbot beside a Probot app</title><desc>{escape(spoken)}</desc>"
    return "\n".join([head, title, *parts, "</svg>", ""])


def _row(figure, y):
    scale = LONGEST / max(figure.ours, figure.peer)
    yield f'<path d="M0 {y - 8}H{WIDTH}" stroke="{INK}" stroke-opacity="0.3"/>'
    yield _text(0, y + BAR + 5, figure.name)
    for top, value, colour in ((y, figure.ours, OURS), (y + BAR + 2, figure.peer, PEER)):
        yield _bar(LEFT, top, value * scale, colour)
        yield _text(LEFT + value * scale + 7, top + 13, figure.show(value), colour)
    yield _text(WIDTH, y + BAR + 5, f"{figure.ratio:.2f}×", anchor="end")


def _bar(x, y, width, colour):
    return f'<rect x="{x}" y="{y}" width="{max(width, 1):.1f}" height="{BAR}" rx="2" fill="{colour}"/>'


def _text(x, y, words, colour=INK, anchor="start"):
    return f'<text x="{x:.1f}" y="{y}" fill="{colour}" text-anchor="{anchor}">{escape(words)}</text>'
