"""HTML representation of results in notebooks."""

from collections.abc import Iterable, Mapping
from html import escape

import pandas as pd


def render_html(description: Iterable[str], tables: Mapping[str, pd.DataFrame]) -> str:
    """Return HTML for `description`, followed by each of `tables` in a collapsed element."""
    escaped_description = escape("\n".join(description))
    fragments = [f'<div style="white-space: pre-wrap">{escaped_description}</div>']
    for name, table in tables.items():
        if len(table):
            table_html = table.to_html(index=False, max_rows=24, show_dimensions="truncate")
            fragments.append(
                f"<details><summary><code>.{name}</code></summary>{table_html}</details>"
            )
    # These CSS classes stop MathJax from parsing text between dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(fragments)}</div>'
