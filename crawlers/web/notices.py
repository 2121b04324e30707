"""How credits, advertisements and other notices beside a text are worded."""

import re

_CREDIT = r"(?:photo(?:graph)?|foto|image|credit|source)s?(?: by\b|:)"
_ADVERTISEMENT = r"(?:advertisement|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|реклама|广告|広告)"

CREDIT = re.compile(rf"©|\b{_CREDIT}|getty|reuters|\bAF?P\b", re.IGNORECASE)
"""Anywhere in a caption."""
ADVERTISEMENT = re.compile(
    rf"\W*(?:{_ADVERTISEMENT}|(?:story|article) continues below.{{0,20}}|continue reading.{{0,25}})\W*", re.IGNORECASE
)
"""The whole of a line that marks one."""
NOTICE = re.compile(
    r"\W*(?:(?:last )?(?:posted|published|updated|written|reviewed|edited|words|sponsored|presented) (?:by|on)\b"
    rf"|{_CREDIT}|{_ADVERTISEMENT}\W*$"
    r"|(?:subscribe|sign up) (?:to|for) (?:our|my|the)\b|\d+[ -]min(?:ute)?s?\.? read\b)"
    r"|.*\b(?:(?:contains?|includes?) affiliate links|earn (?:an? )?(?:small |affiliate )?commission)",
    re.IGNORECASE | re.DOTALL,
)
"""The start of a byline, a credit, an advertisement or a disclosure."""
