"""Draws docs/speed.svg from the table in docs/speed.md."""

from html import escape

from measure import ROOT

# The interface, work and peer of each row to draw, and what to call it.
BARS = [
    ("Python", "clean, 100 KB", "jiter", "Python, clean JSON"),
    ("Python", "broken, 100 KB", "repairjson", "Python, broken JSON"),
    ("Python", "quotes, 100 KB", "jsonmend", "Python, inner quotes"),
    ("Python", "YAML, 100 KB", "ryaml", "Python, YAML"),
    ("Python", "stream, 100 KB", "streaming-json-parser", "Python, streaming"),
    ("Rust", "broken, 100 KB", "serde_json", "Rust, broken JSON"),
    ("Rust", "YAML, 100 KB", "saphyr", "Rust, YAML"),
    ("JavaScript", "clean, 100 KB", "`JSON.parse`", "JavaScript, clean JSON"),
    ("JavaScript", "broken, 100 KB", "jsonrepair", "JavaScript, broken JSON"),
    ("JavaScript", "yaml, 100 KB", "js-yaml", "JavaScript, YAML"),
]
LEFT, WIDTH, TOP, STEP = 180, 380, 48, 28


def draw() -> None:
    lines = (ROOT / "docs/speed.md").read_text(encoding="utf-8").splitlines()
    table = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
    rows = [
        (label, row[3].replace("`", ""), float(row[5].rstrip("x |")))
        for interface, work, peer, label in BARS
        for row in table
        if row[:2] == [interface, work] and row[3].startswith(peer)
    ]
    scale, bottom = WIDTH / max(ratio for *_, ratio in rows), TOP + STEP * len(rows)
    title = "Speed-up over a peer on a 100 KB reply; the line is equal speed"
    parts = [f'<text x="12" y="26" font-weight="600">{title}</text>']
    for n, (label, peer, ratio) in enumerate(rows):
        y, end = TOP + n * STEP, LEFT + ratio * scale
        after = max(end, LEFT + scale) + 8
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{end - LEFT:.0f}" height="19" fill="#3572c6"/>',
            f'<text x="{after:.0f}" y="{y + 14}">{ratio:.3g}x {escape(peer)}</text>',
        ]
    parts.append(
        f'<path d="M{LEFT + scale:.0f} {TOP - 6}V{bottom}" stroke="#222" stroke-dasharray="3"/>'
    )
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{bottom + 10}" '
        'font-family="sans-serif" font-size="13" fill="#222" role="img">'
        '<title>Speed-up over peers</title><rect width="100%" height="100%" fill="#fff" rx="8"/>'
    )
    (ROOT / "docs/speed.svg").write_text("\n".join([head, *parts, "</svg>\n"]), encoding="utf-8")
