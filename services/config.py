"""The deployment's configuration: from flags, then POTKA_* variables, then potka.toml."""

import os
import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from .errors import InputError, invalid


def _default_home() -> Path:
    # PostgreSQL refuses to run as root, and no other account can enter root's home.
    return Path("/var/lib/potka") if os.geteuid() == 0 else user_data_path("potka")


class Config(BaseSettings):
    """Where the servers are and how the workers run. docs/commands.md describes each field."""

    model_config = SettingsConfigDict(
        env_prefix="POTKA_", env_ignore_empty=True, toml_file="potka.toml", frozen=True
    )

    home: Path = Field(default_factory=_default_home)
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    reader_url: str | None = Field(default=None, repr=False)
    concurrency: int | None = Field(default=None, gt=0)
    device: str = "cpu"
    lease_seconds: float = Field(default=20, ge=1)
    deadline_seconds: int | None = Field(default=None, gt=0)
    settle_seconds: float = Field(default=5, ge=0)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)

    @property
    def private(self) -> bool:
        """Whether Potka runs the servers itself."""
        return self.database_url is None


def load(**flags: Any) -> Config:
    """The configuration, with the flags that are not None taking precedence."""
    try:
        config = Config(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        raise invalid(error, "In POTKA_* variables or potka.toml") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"potka.toml is not valid TOML: {error}") from None
    if (config.database_url is None) != (config.broker_url is None):
        raise InputError(
            "Set both POTKA_DATABASE_URL and POTKA_BROKER_URL to use your own servers, "
            "or neither to let Potka run them."
        )
    return config
