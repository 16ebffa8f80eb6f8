"""Markdown, printed a row at a time so that a long run shows its progress."""


def heading(title: str) -> None:
    print(f"\n## {title}", flush=True)


def paragraph(text: str) -> None:
    print(f"\n{text}", flush=True)


def row(*cells: str) -> None:
    print("|", " | ".join(cell.replace("|", "\\|") for cell in cells), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:.{sum(value < limit for limit in (100, 10, 1))}f}"
