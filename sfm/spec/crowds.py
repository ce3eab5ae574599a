"""Who walks: where they start, when, how fast and where to."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from sfm.spec.base import AnyCase, Count, Name, NonNegative, Number, Positive, Section


class Spread(Section):
    """A normal distribution cut at three deviations; one number stands for no spread."""

    mean: NonNegative
    sd: NonNegative = 0.0


def _one_number(value: Any) -> Any:
    return value if isinstance(value, dict | Spread) else {"mean": value}


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Distribution = Annotated[Spread, BeforeValidator(_one_number)]
Stop = Annotated[list[Name], BeforeValidator(_listed)]


class Crowd(Section):
    name: Name
    area: str | None = None
    positions: list[tuple[Number, Number]] | None = None
    count: Count | None = None
    rate: Positive | None = None
    start: NonNegative = 0.0
    desired_speed: Distribution | None = None
    radius: Distribution | None = None
    route: list[Stop] = Field(default_factory=list)
    choose: Annotated[Literal["nearest", "quickest"], AnyCase] = "nearest"
