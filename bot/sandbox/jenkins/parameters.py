"""Build parameters: how a job defines them, which values it accepts, and what the API shows of both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .tree import Bean

Values = dict[str, str | bool]


@dataclass(frozen=True)
class Parameter:
    """A definition in full. The three common types have a short form: see `Parameters`."""

    type: str = "String"  # Or Text, Boolean, Choice, Password, File, or the name of a plugin's type.
    default: str | bool = ""
    choices: Sequence[str] = ()
    trim: bool = False
    description: str | None = None

    def accept(self, text: str) -> str | bool:
        """The value that a request's text becomes. Raises ValueError if it is not one of the choices."""
        if self.type == "Choice" and text not in self.choices:
            raise ValueError(text)
        if self.type == "Boolean":
            return text.lower() == "true"
        return text.strip() if self.trim else text


# By name: a string's default, a boolean's default, a list of choices with the default first, or a `Parameter`.
Parameters = Mapping[str, str | bool | Sequence[str] | Parameter]


def definitions(parameters: Parameters) -> dict[str, Parameter]:
    return {name: _in_full(spec) for name, spec in parameters.items()}


def _in_full(spec: str | bool | Sequence[str] | Parameter) -> Parameter:
    if isinstance(spec, Parameter):
        return spec
    if isinstance(spec, str | bool):
        return Parameter("Boolean" if isinstance(spec, bool) else "String", spec)
    return Parameter("Choice", spec[0], spec)


def defaults(parameters: Parameters) -> Values:
    """A file has no value unless it is uploaded, which the simulator does not support."""
    return {name: one.default for name, one in definitions(parameters).items() if one.type != "File"}


def compared(parameters: Parameters, values: Values) -> Values:
    """What the queue compares to decide whether two requests merge. A password counts by its name alone."""
    passwords = {name for name, spec in parameters.items() if isinstance(spec, Parameter) and spec.type == "Password"}
    return values | dict.fromkeys(passwords, "") if passwords else values


def definition_view(name: str, definition: Parameter) -> Bean:
    kind = f"{definition.type}ParameterDefinition"
    default = None if definition.type == "File" else value_view(name, definition.default, definition)
    fields = {"defaultParameterValue": default, "description": definition.description, "name": name, "type": kind}
    choices = {"choices": list(definition.choices)} if definition.type == "Choice" else {}
    return Bean(f"hudson.model.{kind}", fields | choices)


def value_view(name: str, value: str | bool, definition: object) -> Bean:
    kind = "Boolean" if isinstance(value, bool) else "String"
    if isinstance(definition, Parameter) and definition.type in ("Text", "Password"):
        kind = definition.type
    shown = {} if kind == "Password" else {"value": value}
    return Bean(f"hudson.model.{kind}ParameterValue", {"name": name} | shown)
