"""A verb's flags, made from its signature and its docstring."""

import inspect
import re
import types
import typing
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer


def parameters(verb: Callable[..., Any]) -> list[inspect.Parameter]:
    """Restate a verb's parameters as Typer's. A flag that is not given is None."""
    helps, hints = _descriptions(verb), typing.get_type_hints(verb)
    source, *keywords = inspect.signature(verb).parameters.values()
    several = any(typing.get_origin(each) is Sequence for each in _members(hints[source.name]))
    argument = typer.Argument(metavar="FILE", help=helps[source.name])
    result = [source.replace(annotation=Annotated[list[str] if several else str, argument])]
    for keyword in keywords:
        name, default = keyword.name, keyword.default
        if kind := _kind(_members(hints[name])):
            flag = "--" + name.replace("_", "-")
            option = typer.Option(
                f"{flag}/--no-{flag[2:]}" if default is True else flag,
                metavar=kind[1],
                help=helps[name] + ("" if _blank(default) else f" [default: {default}]"),
                show_default=False,
            )
            result.append(
                keyword.replace(annotation=Annotated[kind[0] | None, option], default=None)
            )
    return result


def _members(hint: Any) -> tuple[Any, ...]:
    union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    return typing.get_args(hint) if union else (hint,)


def _kind(members: tuple[Any, ...]) -> tuple[Any, str | None] | None:
    """Choose the one of a keyword's types that a shell can give, and a name for its value."""
    if Sequence[str] in members:
        return list[str], "NAME"
    if tuple[str, str] in members:
        return tuple[str, str], "A B"
    is_path = any(getattr(member, "__name__", "") == "PathLike" for member in members)
    kinds = {bool: None, str: "FILE" if is_path else "NAME", float: "X", int: "N"}
    return next((kind for kind in kinds.items() if kind[0] in members), None)


def _blank(default: Any) -> bool:
    return default is None or default is False or default == ()


def _descriptions(verb: Callable[..., Any]) -> dict[str, str]:
    section = (inspect.getdoc(verb) or "").partition("Args:\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^    (\w+): (.*(?:\n {5,}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.replace("``", "").split()) for name, text in entries}
