"""Works out typed arithmetic, such as max(.32*.7, .02*.4) * .2. The text is parsed, and never run."""

import ast
import math
import operator
import re
from collections.abc import Callable
from functools import partial

from hmmstudio.core.errors import StudioError
from hmmstudio.core.notation import quoted

_LONGEST = 400
_SIGNS = {"−": "-", "×": "*", "·": "*", "÷": "/", "^": "**", "₂": "2", "₁₀": "10", "∞": "inf", ";": ","}
_TIMES = re.compile(r"(?<=[\d.)])\s*x\s*(?=[\d.(])")
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}

Functions = dict[str, Callable[..., float]]


def value_of(text: str, base: float | None = None) -> float:
    """`log` is in this base, or natural if there is none. Raises StudioError for anything but arithmetic."""
    source = _TIMES.sub("*", text.lower().strip())
    for sign, plain in _SIGNS.items():
        source = source.replace(sign, plain)
    value = math.nan
    if len(source) <= _LONGEST:
        try:
            value = _value(ast.parse(source, mode="eval").body, _functions(base or math.e))
        except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError):
            value = math.nan
    if math.isnan(value):
        raise StudioError(
            f"{quoted(text)} cannot be worked out. Type a number, or arithmetic such as "
            ".32*.7*.2, max(.1, 1/4) or log(.5)."
        )
    return value


def _functions(base: float) -> Functions:
    return {
        "max": lambda *values: max(values),
        "min": lambda *values: min(values),
        "sum": lambda *values: sum(values),
        "exp": math.exp,
        "log": partial(_log, base=base),
        "ln": partial(_log, base=math.e),
        "log2": partial(_log, base=2),
        "log10": partial(_log, base=10),
    }


def _log(value: float, base: float) -> float:
    if value == 0:
        return -math.inf
    return math.log(value, base)


def _value(node: ast.expr, functions: Functions) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)) if not isinstance(number, bool):
            return float(number)
        case ast.Name(id="inf"):
            return math.inf
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand, functions))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, functions), _value(right, functions))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in functions:
            return functions[name](*(_value(each, functions) for each in arguments))
    raise ValueError("not arithmetic")
