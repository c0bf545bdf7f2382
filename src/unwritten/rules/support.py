"""A rule's evidence as a comment: `Evidence for r3f9a2c1: 76.2 bits; 3 exceptions; broken in "May".`

The comment names the rule's id, so that it cannot outlive an edit to the rule.
"""

import json
import re

from unwritten.rules.syntax import Support

_NAME = r'"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_COMMENT = re.compile(
    r"^Evidence for (?P<rule>r[0-9a-f]{7}): (?P<bits>-?(?:[0-9]+(?:\.[0-9]+)?|inf)) bits"
    r"(?:; (?P<exceptions>[0-9]{1,15}) exceptions?)?"
    rf"(?:; broken in (?P<examples>{_NAME}(?:,\s+{_NAME})*)"
    r"(?: and (?P<unlisted>[0-9]{1,15}) more)?)?\.$\n?",
    re.MULTILINE,
)
_WIDTH = 100
_LISTED = 40  # examples: three years of months, in a few lines


def quoted(text: str) -> str:
    """In double quotes, and on one line."""
    escaped = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", escaped)


def support_text(support: Support) -> str:
    lines = [f"Evidence for {support.rule}: {support.bits:.1f} bits"]
    if support.exceptions:
        lines[-1] += f"; {support.exceptions} exception{'s' * (support.exceptions > 1)}"
    for number, name in enumerate(map(quoted, support.broken_in[:_LISTED])):
        lines[-1] += "," if number else "; broken in"
        if number and len(lines[-1]) + len(name) > _WIDTH:
            lines.append(" ")
        lines[-1] += f" {name}"
    unlisted = support.unlisted + len(support.broken_in[_LISTED:])
    return "\n".join(lines) + f" and {unlisted} more" * bool(unlisted) + "."


def split_support(comment: str) -> tuple[str, Support | None]:
    """The comment without the evidence, and the evidence. What no longer reads as such stays a comment."""
    if not (found := _COMMENT.search(comment)):
        return comment, None
    examples = json.loads(f"[{found['examples'] or ''}]", strict=False)
    support = Support(
        found["rule"],
        float(found["bits"]),
        tuple(examples),
        *(int(found[n] or 0) for n in ("exceptions", "unlisted")),
    )
    return (comment[: found.start()] + comment[found.end() :]).removesuffix("\n"), support
