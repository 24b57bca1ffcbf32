import pytest


@pytest.fixture
def s(request):
    """The example's story, played up to the moment at which the owner reads its case."""
    with request.instance.playing(request.function) as story:
        yield story
