"""The `language` setting, as people type it."""

import pytest

from sidecar import config


@pytest.mark.parametrize(("typed", "code"), [("DE", "de"), ("De-DE", "de-DE"), ("pt_BR", "pt_BR")])
def test_a_code_may_be_in_capitals(unstarted, typed, code):
    assert config.parse(unstarted.settings | {"language": typed}, unstarted.folder).language == code


def test_the_name_of_a_language_is_refused_with_an_example(unstarted):
    assert 'such as "de"' in config.problems(unstarted.settings | {"language": "German"})["language"]
