import pytest


@pytest.mark.parametrize(
    ("query", "is_a_bound"),
    [
        ("preset=arena-quick", True),
        ("preset=arena-quick&stop_when_perfect=false", False),
        ("preset=arena-quick&stop_when_perfect=false,true", True),
        ("preset=teller-quick", False),
    ],
)
def test_an_estimate_is_a_bound_where_runs_may_stop_early(signed_in, query, is_a_bound):
    page = signed_in.get(f"/experiments/new/?{query}").text
    assert "about <strong>" in page and ("at most about <strong>" in page) == is_a_bound
