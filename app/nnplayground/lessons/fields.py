"""The YAML in a lesson file."""

import re
from typing import Any

import yaml

from nnengine.errors import Refused


class _Loader(yaml.SafeLoader):
    """As in YAML 1.2, a repeated key is a mistake and 1e-3 is a number. PyYAML follows 1.1."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
)


def fields_in(text: str, first_line: int) -> dict[str, Any]:
    try:
        fields = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise Refused(f"line {line} is not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Refused(f"it is not valid YAML: {error}") from None
    if not isinstance(fields, dict | None):
        raise Refused("its YAML must be a list of fields, each as name: value")
    return fields or {}
