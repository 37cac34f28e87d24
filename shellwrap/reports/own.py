"""The settings for a report that spans projects."""

from shellwrap.config.settings import Config, layer_at, user_file


def own_settings() -> Config:
    """The user's file alone, with their prices. Reading it writes nothing."""
    layer = layer_at(user_file(), trusted=True, save=False)
    return Config([layer] if layer else [])
