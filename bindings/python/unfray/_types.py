"""A Python type as a JSON Schema, and as a function that makes an instance from a valid value."""

import collections.abc as abc
import contextlib
import dataclasses
import datetime
import decimal
import enum
import itertools
import json
import pathlib
import types
import typing
import uuid
from collections.abc import Callable
from typing import Any, Literal, Union, get_args, get_origin

from ._errors import ExtractError
from ._native import Extractor
from ._objection import excerpt, objection

JsonSchema = dict[str, Any]
Convert = Callable[[Any], Any]
Described = tuple[JsonSchema, Convert]


def _same(value: Any) -> Any:
    return value


def _moment(text: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))


def _parsed(wanted: str, parse: Convert, **keywords: str) -> Described:
    def convert(text: str) -> Any:
        try:
            return parse(text)
        except (ValueError, ArithmeticError) as error:
            raise ValueError(f"wanted {wanted}, found {excerpt(text)}") from error

    return {"type": "string", **keywords}, convert


def _items(converters: abc.Iterable[Convert], value: list[Any]) -> list[Any]:
    items: list[Any] = []
    try:
        for convert, item in zip(converters, value, strict=False):
            items.append(convert(item))
    except Exception as error:
        raise objection(error, len(items)) from None
    return items


_SCALARS: dict[Any, Described] = {
    Any: ({}, _same),
    object: ({}, _same),
    type(None): ({"type": "null"}, _same),
    bool: ({"type": "boolean"}, _same),
    int: ({"type": "integer"}, _same),
    float: ({"type": "number"}, float),
    str: ({"type": "string"}, _same),
    decimal.Decimal: _parsed("a number", decimal.Decimal),
    pathlib.Path: ({"type": "string"}, pathlib.Path),
    uuid.UUID: _parsed("a UUID", uuid.UUID, format="uuid"),
    datetime.datetime: _parsed("a time as YYYY-MM-DDThh:mm:ss", _moment, format="date-time"),
    datetime.date: _parsed("a date as YYYY-MM-DD", datetime.date.fromisoformat, format="date"),
    datetime.time: _parsed("a time as hh:mm:ss", datetime.time.fromisoformat, format="time"),
}
_LISTS: dict[Any, Convert] = {
    list: list,
    abc.Sequence: list,
    abc.Iterable: list,
    set: set,
    frozenset: frozenset,
    tuple: tuple,
}


def part(annotation: Any, step: str) -> Any:
    """The type of the member or item at `step`; `Any` if the annotation does not say."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType):
        options = [option for option in arguments if option is not type(None)]
        return part(options[0], step) if len(options) == 1 else Any
    if origin is typing.Annotated:
        return part(arguments[0], step)
    if origin is not None:
        return arguments[-1 if origin in (dict, abc.Mapping) else 0] if arguments else Any
    if getattr(annotation, "__pydantic_root_model__", False):
        return part(annotation.model_fields["root"].annotation, step)
    if hasattr(annotation, "model_fields"):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        return fields[step].annotation if step in fields else Any
    return _hints(annotation).get(step, Any) if _has_fields(annotation) else Any


def _hints(record: type) -> dict[str, Any]:
    return typing.get_type_hints(record, localns={record.__name__: record}, include_extras=True)


def _has_fields(annotation: Any) -> bool:
    is_record = dataclasses.is_dataclass(annotation) or hasattr(annotation, "__required_keys__")
    return is_record and isinstance(annotation, type)


class Describer:
    """With `is_open`, pydantic's types are left open wherever they have their own say."""

    def __init__(self, is_open: bool = False) -> None:
        self.is_open = is_open
        self.has_pydantic = self.has_decimal = self.is_unguided = False
        self.definitions: dict[str, JsonSchema] = {}
        self.records: dict[type, Described] = {}

    def root(self, annotation: Any) -> Described:
        """The schema of `annotation`, and a converter that raises `InvalidError` if it must."""
        schema, convert = self.describe(annotation)

        def checked(value: Any) -> Any:
            try:
                return convert(value)
            except Exception as error:
                refusal = objection(error)
            raise refusal.to_error() from refusal.cause

        return self.with_definitions(schema), checked

    def with_definitions(self, schema: JsonSchema) -> JsonSchema:
        return {**schema, "$defs": self.definitions} if self.definitions else schema

    def describe(self, annotation: Any) -> Described:
        if not isinstance(annotation, abc.Hashable):
            raise _unusable(annotation)
        annotation = type(None) if annotation is None else annotation
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin is typing.Annotated:
            notes_only = all(isinstance(note, str) for note in arguments[1:])
            return self.describe(arguments[0]) if notes_only else self.by_pydantic(annotation)
        if getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly", "Final"):
            return self.describe(arguments[0])
        if hasattr(annotation, "__supertype__"):
            return self.describe(annotation.__supertype__)
        if origin in _SCALARS:
            return _SCALARS[origin]
        if origin is Literal:
            choices = {getattr(choice, "value", choice): choice for choice in arguments}
            return {"enum": list(choices)}, choices.__getitem__
        if origin in (Union, types.UnionType):
            return self.union([self.describe(option) for option in arguments])
        if origin is tuple and arguments and arguments[-1] is not Ellipsis:
            return self.fixed_tuple([self.describe(item) for item in arguments])
        if origin in _LISTS:
            return self.sequence(_LISTS[origin], arguments[0] if arguments else Any)
        if origin in (dict, abc.Mapping):
            return self.mapping(*(arguments or (str, Any)))
        if isinstance(annotation, enum.EnumMeta):
            members: list[enum.Enum] = list(annotation)
            return {"enum": [member.value for member in members]}, annotation
        if _has_fields(annotation) and not hasattr(annotation, "__pydantic_validator__"):
            return self.records.get(annotation) or self.record(annotation)
        return self.by_pydantic(annotation)

    def sequence(self, gather: Convert, item_type: Any) -> Described:
        items, item = self.describe(item_type)
        schema, each = {"type": "array", "items": items}, itertools.repeat(item)
        return schema, gather if item is _same else lambda value: gather(_items(each, value))

    def fixed_tuple(self, items: list[Described]) -> Described:
        size = {"minItems": len(items), "maxItems": len(items)}
        schema = {"type": "array", "prefixItems": [schema for schema, _ in items], **size}
        return schema, lambda value: tuple(_items((convert for _, convert in items), value))

    def mapping(self, key_type: Any, value_type: Any) -> Described:
        key = int if key_type is int else self.describe(key_type)[1]
        values, convert = self.describe(value_type)
        schema = {"type": "object", "additionalProperties": values}

        def entries(value: Any) -> Any:
            made = {}
            for name, item in value.items():
                try:
                    made[key(name)] = convert(item)
                except Exception as error:
                    raise objection(error, name) from None
            return made

        return schema, entries

    def union(self, options: list[Described]) -> Described:
        schema = {"anyOf": [schema for schema, _ in options]}
        present = [option for option in options if option[0] != {"type": "null"}]
        if all(convert is _same for _, convert in present):
            return schema, _same
        # Compiled on first use, when the definitions of recursive types are all there.
        checkers: list[Extractor[Any]] = []

        def convert(value: Any) -> Any:
            if value is None or len(present) == 1:
                return None if value is None else present[0][1](value)
            if not checkers:
                checkers[:] = [Extractor(self.with_definitions(s), strict=True) for s, _ in present]
            text = json.dumps(value)
            fitting = [o for o, c in zip(present, checkers, strict=True) if _accepts(c, text)]
            # Records ignore unknown keys, so of several that fit, the one that keeps most is meant.
            fitting.sort(key=lambda option: -self.keys_kept(option[0], value))
            # An open schema admits more than its type does.
            for _, convert_option in fitting[:-1] * self.has_pydantic:
                with contextlib.suppress(Exception):
                    return convert_option(value)
            return fitting[-1 if self.has_pydantic else 0][1](value)

        return schema, convert

    def keys_kept(self, schema: JsonSchema, value: Any) -> int:
        schema = self.definitions.get(schema.get("$ref", "").removeprefix("#/$defs/"), schema)
        return len(schema.get("properties", {}).keys() & value) if isinstance(value, dict) else 0

    def record(self, record: type) -> Described:
        """A dataclass or TypedDict. It is registered before its fields, which may refer to it."""
        name = (
            f"{record.__name__}{len(self.records) if record.__name__ in self.definitions else ''}"
        )
        converters: dict[str, Convert] = {}

        def convert(value: Any) -> Any:
            members = {}
            for key, member in value.items():
                try:
                    if key in converters:
                        members[key] = converters[key](member)
                except Exception as error:
                    raise objection(error, key) from None
            return record(**members)

        self.records[record] = ({"$ref": f"#/$defs/{name}"}, convert)
        schema = self.definitions[name] = {"type": "object", "properties": {}}
        hints = _hints(record)
        if dataclasses.is_dataclass(record):
            fields = [field for field in dataclasses.fields(record) if field.init]
            hints = {field.name: hints[field.name] for field in fields}
            required = {f.name for f in fields if f.default is f.default_factory}
        else:
            marks = {key: getattr(get_origin(hint), "_name", None) for key, hint in hints.items()}
            required = {
                key for key in vars(record)["__required_keys__"] if marks[key] != "NotRequired"
            }
        schema["required"] = [key for key in hints if key in required]
        for key, hint in hints.items():
            self.definitions[name]["properties"][key], converters[key] = self.describe(hint)
        return self.records[record]

    def by_pydantic(self, annotation: Any) -> Described:
        if isinstance(annotation, str | tuple):
            raise _unusable(annotation)
        try:
            import pydantic
        except ImportError:
            raise _unusable(annotation) from None
        from . import _pydantic

        try:
            adapter = pydantic.TypeAdapter(annotation)
        except pydantic.PydanticUserError as cause:
            raise _unusable(annotation) from cause
        # Two models may each have a definition of the same name.
        prefix = f"{len(self.definitions)}." if self.definitions else ""
        template = f"#/$defs/{prefix}{{model}}"
        self.has_pydantic = True
        if self.is_open:
            opener = _pydantic.Opener(ref_template=template)
            schema = opener.opened(adapter)
            self.has_decimal |= opener.has_decimal
            self.is_unguided |= opener.is_unguided
        else:
            schema = adapter.json_schema(ref_template=template)
        self.definitions.update({prefix + name: s for name, s in schema.pop("$defs", {}).items()})
        return schema, _pydantic.converter(adapter)


def _unusable(annotation: Any) -> TypeError:
    return TypeError(
        f"cannot use {annotation!r} as a schema: give a JSON Schema dict, or a type such as a "
        "pydantic model, a dataclass, a TypedDict, list[Model] or Model | Other"
    )


def _accepts(checker: "Extractor[Any]", text: str) -> bool:
    try:
        checker.extract(text)
    except ExtractError:
        return False
    return True
