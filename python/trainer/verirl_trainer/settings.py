"""The base of every table in a recipe."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

# Stored as absolute, so that a run's recipe means the same from any working directory.
FilePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
Share = Annotated[float, Field(ge=0, le=1)]


def with_known_keys(values: Any, known: Collection[str]) -> Any:
    for key in values if isinstance(values, dict) else ():
        if key not in known:
            close = get_close_matches(key.lower(), known, n=1)
            listed = f"The settings here are: {', '.join(known)}."
            hint = f"Did you mean {close[0]!r}?" if close else listed
            raise ValueError(f"there is no setting {key!r}. {hint}")
    return values


class Settings(BaseModel):
    """Checked on construction and read-only. An unknown key is an error, with a suggestion."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        return with_known_keys(values, cls.model_fields)
