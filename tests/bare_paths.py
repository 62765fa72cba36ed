"""Finding addresses that begin at the root of the host, and so would lead out of a lab under a path."""

import re

from tests.labsite.experiments.test_access import routes

FIRST_PARTS = {route.partition("/")[0] for _, route in routes() if re.match(r"\w", route)} | {
    "shared",
    "static",
}


def bare_paths(text, under=""):
    """In source, HTML or JSON: any route in quotes, and any link or redirect that is not `under` the path."""
    route = rf"""["'`(=]/(?:{"|".join(FIRST_PARTS)})\b"""
    target = r"""(?:href|src|action|hx-\w+|path|pathname|location|redirect|Redirect|fetch\w*|assign|url)"""
    elsewhere = rf"""{target} ?[=(]+ ?f?["'`]?/{f"(?!{under[1:]})" if under else ""}"""
    return re.findall(rf"(?:{route}|{elsewhere}).{{0,40}}", text)
