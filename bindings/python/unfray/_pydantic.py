"""What pydantic needs, for a model to accept through unfray what it accepts alone."""

from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from typing import Any

import pydantic
from pydantic.json_schema import GenerateJsonSchema

from ._objection import Objection, Step

JsonSchema = dict[str, Any]

_MARK = "x-unfray-open"
_RAW_READERS = {"function-before", "function-wrap", "function-plain"}
_LAX_BOOLEANS = [True, False, 0, 1, "0", "1", "yes", "no", "y", "n", "on", "off", "t", "f"]
# pydantic checks these itself, and later: after it strips a string, say, or rounds to a Decimal.
_CHECKED_LATER = ("minLength", "maxLength", "pattern", "uniqueItems", "multipleOf")


class Opener(GenerateJsonSchema):
    """Writes a JSON Schema that neither fits nor refuses where the model has its own say."""

    has_decimal = is_unguided = False

    def opened(self, adapter: pydantic.TypeAdapter[Any]) -> JsonSchema:
        schema: JsonSchema = _open_marked(self.generate(adapter.core_schema))
        return schema

    def generate_inner(self, schema: Any) -> JsonSchema:
        plain = super().generate_inner(schema)
        if _has_its_own_say(schema):
            # Only marked for now, as pydantic goes on to add keywords beside these.
            (self.resolve_ref_schema(plain) if "ref" in schema else plain)[_MARK] = True
            self.is_unguided = True
        for keyword in _CHECKED_LATER:
            plain.pop(keyword, None)
        return plain

    def bool_schema(self, schema: Any) -> JsonSchema:
        if schema.get("strict", self._config.config_dict.get("strict")):
            return {"type": "boolean"}
        return {"anyOf": [{"type": "boolean"}, {"enum": _LAX_BOOLEANS}]}

    def decimal_schema(self, schema: Any) -> JsonSchema:
        self.has_decimal = True
        return {"type": ["number", "string"]}

    def time_schema(self, schema: Any) -> JsonSchema:
        return {"type": ["number", "string"]}

    def timedelta_schema(self, schema: Any) -> JsonSchema:
        return {"type": ["number", "string"]}

    def model_fields_schema(self, schema: Any) -> JsonSchema:
        return self.with_names(super().model_fields_schema(schema), schema["fields"])

    def typed_dict_schema(self, schema: Any) -> JsonSchema:
        return self.with_names(super().typed_dict_schema(schema), schema["fields"])

    def dataclass_args_schema(self, schema: Any) -> JsonSchema:
        fields = {field["name"]: field for field in schema["fields"]}
        return self.with_names(super().dataclass_args_schema(schema), fields)

    def with_names(self, record: JsonSchema, fields: dict[str, Any]) -> JsonSchema:
        """Lets a field go by each of its names. pydantic sees to it that one of them is there."""
        config, properties = self._config.config_dict, record["properties"]
        for name, field in fields.items():
            paths = _paths(field.get("validation_alias", name))
            if config.get("populate_by_name") or config.get("validate_by_name"):
                paths.append([name])
            shown = next((path[0] for path in paths if len(path) == 1), name)
            if shown in properties and any(path != [shown] for path in paths):
                record["required"] = [key for key in record.get("required", []) if key != shown]
                for key, *deeper in paths:
                    # Fitting finds a name that is nearly the same, but not if there are two.
                    if deeper or _letters(key) != _letters(shown):
                        properties.setdefault(key, {} if deeper else dict(properties[shown]))
        return record


def _has_its_own_say(schema: Any) -> bool:
    """Whether the caller's code sees this part before pydantic's checks do, or overrules them."""
    if schema["type"] == "enum":
        return schema["cls"]._missing_.__func__ is not vars(Enum)["_missing_"].__func__
    return schema["type"] in _RAW_READERS or schema.get("custom_init") or "on_error" in schema


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _paths(alias: Any) -> list[list[Any]]:
    if isinstance(alias, str):
        return [[alias]]
    return list(alias) if isinstance(alias[0], list) else [alias]


def _open_marked(schema: Any) -> Any:
    """The plain part stays as one choice, since its keys show where in a reply the data is."""
    if isinstance(schema, list):
        return list(map(_open_marked, schema))
    if not isinstance(schema, dict):
        return schema
    plain = {key: _open_marked(part) for key, part in schema.items() if key != _MARK}
    if _MARK not in schema:
        return plain
    return {"$defs": plain.pop("$defs", {}), "anyOf": [plain, {}]}


def converter(adapter: pydantic.TypeAdapter[Any]) -> Callable[[Any], Any]:
    validate = adapter.validator.validate_python

    def convert(value: Any) -> Any:
        try:
            # The value comes from JSON, where a date is a string, so even a strict model is lax.
            return validate(value, strict=False)
        except pydantic.ValidationError as error:
            faults = [(_path(value, fault), fault["msg"]) for fault in error.errors()]
            raise Objection(error, faults) from None

    return convert


def _path(value: Any, fault: Any) -> list[Step]:
    """The fault's place, without the names of union members that pydantic puts among the keys."""
    path, place = [], fault["loc"]
    for number, step in enumerate(place, 1):
        if step in (
            range(len(value)) if type(value) is list else value if type(value) is dict else ()
        ):
            value = value[step]
        elif fault["type"] != "missing" or number < len(place):
            continue
        path.append(step)
    return path


class _Digits(float):
    """pydantic makes a `Decimal` of a float's `str`, and this one's has every digit."""

    digits: str

    def __str__(self) -> str:
        return self.digits


def with_digits(digits: str) -> float:
    if Decimal(repr(float(digits))) == Decimal(digits):
        return float(digits)
    number = _Digits(digits)
    number.digits = digits
    return number
