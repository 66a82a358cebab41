"""Where a task's problems come from: a file, or a Hugging Face data set."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import field_validator, model_validator

from verirl.files import Row, is_table, read_rows
from verirl_trainer.settings import Settings


def _is_file(name: str) -> bool:
    return is_table(name) or Path(name).is_file()


class Source(Settings):
    name: str
    config: str | None = None
    split: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _absolute(cls, name: str) -> str:
        path = Path(name).expanduser()
        return str(path.resolve()) if _is_file(name) or path.exists() else name

    def rows(self, default_split: str) -> Iterator[Row]:
        if _is_file(self.name):
            return read_rows(self.name)
        from datasets import load_dataset

        try:
            dataset = load_dataset(self.name, self.config, split=self.split or default_split)
        except (OSError, ValueError) as error:
            raise ValueError(f"The data set {self.name!r} could not be loaded. {error}") from None
        return (Row(values, self.name, number, "row") for number, values in enumerate(dataset, 1))
