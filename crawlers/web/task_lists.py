"""The boxes of a task list as `[x]` and `[ ]`."""

from selectolax.lexbor import LexborNode

from crawlers.web.parsing import select_once

_BOXES = (
    "li input[type=checkbox][disabled], .task-list > li input[type=checkbox], .checklist > li input[type=checkbox],"
    " .checklist > li > p > i[class*=square]"
)
"""Any other checkbox belongs to a form."""


def write_task_boxes(region: LexborNode) -> None:
    for box in select_once(region, _BOXES):
        is_done = "checked" in box.attrs or (box.tag == "i" and "check" in (box.attrs.get("class") or ""))
        box.insert_before("[x] " if is_done else "[ ] ")
        if (label := box.parent) is not None and label.tag == "label":  # Pandoc puts the task's words into it.
            label.unwrap()
