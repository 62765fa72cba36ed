"""The baselines, as a visitor meets them."""

import pytest


@pytest.mark.django_db
def test_records_and_the_guide_show_the_baselines(client):
    records = client.get("/records/")
    listed = [(each.url, round(each.score, 4)) for each in records.context["tables"]["baselines"]]
    assert [score for _, score in listed] == [5.578, 4.4147, 2.384]
    assert "one that sees nothing</a> scores 5.5780" in records.text
    assert all(client.get(url).status_code == 200 for url, _ in listed)
    assert "5.43 (5.28 to 5.57)" in client.get("/guide/tartarus/").text
