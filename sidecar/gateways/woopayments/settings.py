from sidecar.settings import Section


class Settings(Section):
    """There are none: the shop's own key is enough."""
