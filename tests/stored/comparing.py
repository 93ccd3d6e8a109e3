"""Comparing what a release printed with what is printed today."""


def cut_to(shape, value):
    """`value` without the keys that later releases have added."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return {key: cut_to(inner, value[key]) for key, inner in shape.items() if key in value}
    if isinstance(shape, list) and isinstance(value, list) and len(shape) == len(value):
        return list(map(cut_to, shape, value))
    return value
