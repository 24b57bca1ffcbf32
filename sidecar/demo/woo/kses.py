"""What WordPress does to the text of a note before it stores it."""

import html
import re

KEPT_TAGS = "a|b|blockquote|br|code|del|div|em|h[1-6]|hr|i|img|li|ol|p|pre|small|span|strong|table|td|tr|ul"


def _lone_bracket(match: re.Match[str]) -> str:
    return match[0] if ">" in match[0] else html.escape(html.unescape(match[0])).replace("&#x27;", "&#039;")


def as_stored(text: str) -> str:
    text = re.sub(r"&(?!#?\w+;)", "&amp;", text)
    text = re.sub(r"&#(\d{1,2});", lambda match: f"&#{match[1]:0>3};", text)
    text = re.sub(r"<[^<>]*>?", _lone_bracket, text)
    text = re.sub(rf"<(?!/?(?:{KEPT_TAGS})\b)[^>]*>", "", text)
    text = re.sub(r"<[^>]*>|>", lambda match: "&gt;" if match[0] == ">" else match[0], text)
    return re.sub(r"\\(.?)", r"\1", text)
