"""The JSON Schema of `prbot.yml`, made from the models.

It describes the file as an editor reads it, which is looser than the models: a key may be left blank, a list of one
needs no brackets, and a label such as 1.10 looks like a number.
"""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from bot.config.settings import Settings

SCHEMA_FILE = "prbot.schema.json"
_TEXT = ["string", "number", "boolean"]
_SWITCH_WORDS = ("true", "false", "yes", "no", "on", "off", "t", "f", "y", "n", "0", "1")


class _AsTyped(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": _TEXT}

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": r"^\s*[+-]?[\d_]+(\.0*)?\s*$"}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        words = "|".join("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in word) for word in _SWITCH_WORDS)
        return {"type": ["boolean", "string", "integer"], "pattern": f"^({words})$", "minimum": 0, "maximum": 1}

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        return super().tuple_schema(schema) | {"type": ["array", *_TEXT]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        section = super().model_schema(schema)
        for key, field in section["properties"].items():
            if key in section.get("required", ()):
                continue
            if "enum" in field:
                field["enum"] = [*field["enum"], None]
            if "type" in field:
                field["type"] = [*([field["type"]] if isinstance(field["type"], str) else field["type"]), "null"]
        return section if "required" in section else section | {"type": ["object", "null"]}


def schema_text() -> str:
    schema = Settings.model_json_schema(schema_generator=_AsTyped)
    return json.dumps({"$schema": _AsTyped.schema_dialect, **schema, "title": "prbot.yml"}, indent=2) + "\n"
