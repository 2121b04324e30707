"""Whether a parser's copying of formatting tags could swell a page.

HTML has an unclosed `<b>` or `<font>` copied, with its attributes, into each paragraph that follows. So 20 KB of
markup can ask for a gigabyte. A parser keeps at most three tags of one spelling open in this way, and one `<a>`.
"""

import re
from collections import Counter

_ELEMENT_BYTES, _ATTRIBUTE_BYTES = 450, 150
_ALIKE = 3
_SPACE = r"\t\n\f\r "
_ATTRIBUTE = re.compile(
    rf"""[{_SPACE}/]*+[^{_SPACE}/>][^{_SPACE}/>=]*+"""
    rf"""(?>[{_SPACE}]*+=[{_SPACE}]*+(?:"[^"]*+"|'[^']*+'|[^{_SPACE}>]*+))?+"""
)
_USUAL_LINK = r'(?> [a-z]++="[^"]{0,200}+"){0,4}+>'
_USUAL_LINK_BYTES = _ELEMENT_BYTES + 4 * (_ATTRIBUTE_BYTES + 200)
# The commonest tags are ruled out first, for speed. The rest is a look-ahead, since what only looks like a tag, in a
# script or comment, may run on over a real one.
_FORMATTING = re.compile(
    rf"<(?!/|span|t[dr]|li|div|a{_USUAL_LINK})(?=((?i:a|b(?:ig)?|code|em|font|i|nobr|s(?:mall|trike|trong)?|tt|u))"
    rf"(?=[{_SPACE}/>])((?>{_ATTRIBUTE.pattern})*+))"
)


def may_copy(html: str, limit: float) -> bool:
    """False if no tag on the page can make a parser copy more than `limit` bytes."""
    link, others, seen = _USUAL_LINK_BYTES, 0, Counter[tuple[str, ...]]()
    for match in _FORMATTING.finditer(html):
        name, attributes = tag = match.groups()
        seen[tag] += 1
        if seen[tag] <= _ALIKE:
            size = _ELEMENT_BYTES + len(attributes) + _ATTRIBUTE_BYTES * _ATTRIBUTE.subn("", attributes)[1]
            link, others = (max(link, size), others) if name in "aA" else (link, others + size)
            if link + others > limit:
                return True
    return False
