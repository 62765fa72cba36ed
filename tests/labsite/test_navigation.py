import re

import pytest


@pytest.mark.parametrize(
    ("path", "marked"),
    [
        ("/", []),
        ("/experiments/", [("page", "Experiments")]),
        ("/experiments/new/", [("true", "Experiments")]),
        ("/account/", [("page", "Account")]),
    ],
)
def test_the_navigation_marks_where_the_visitor_is(signed_in, path, marked):
    masthead = signed_in.get(path).text.partition("</header>")[0]
    assert re.findall(r'aria-current="(\w+)">([^<]+)', masthead) == marked
