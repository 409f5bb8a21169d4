"""Send the plugin what the App sends it, without a browser."""

import asyncio

import fiftyone as fo
import fiftyone.operators as foo
from fiftyone.operators.executor import execute_or_delegate_operator

from pearl_ops import PearlOpsError
from pearl_ops.setup.app import PANEL
from pearl_ops.setup.installation import NAME


def request(dataset, params, **state):
    return {"dataset_name": dataset.name, "spaces": fo.Space().to_dict(), "params": params, **state}


def form(name, dataset, params=None, **state):
    """The form's inputs, by name."""
    context = foo.ExecutionContext(request(dataset, params or {}, **state))
    return foo.get_operator(f"{NAME}/{name}").resolve_type(context, "inputs").type.properties


def problems(inputs):
    return {name: item.error_message for name, item in inputs.items() if item.invalid}


def send(name, dataset, params, **state):
    """What the App is told to do in answer, as (operator, params)."""
    result = _execute(name, dataset, params, **state)
    return [(item["operator_uri"].split("/")[-1], item["params"]) for item in result.executor.to_json()["requests"]]


def run(name, dataset, params, **state):
    """The text that an operator ends on, be it a result or an error."""
    output = dict(send(name, dataset, params, **state))["show_output"]
    failure = output["outputs"]["type"]["properties"].get("failed")
    return f"Failed: {failure['view']['label']}" if failure else output["results"]["message"].replace("\\", "")


def ask(event, dataset, /, **arguments):
    """The panel's answer to an event of its script. A problem is raised."""
    result = _execute(PANEL, dataset, {"event": event, "arguments": arguments}).result
    if "problem" in result:
        raise PearlOpsError(result["problem"])
    return result["answer"]


def click(event, dataset, /, **arguments):
    """The stages of the view that an event of the panel puts in the grid."""
    return dict(send(PANEL, dataset, {"event": event, "arguments": arguments}))["set_view"]["view"]


def _execute(name, dataset, params, **state):
    result = asyncio.run(execute_or_delegate_operator(f"{NAME}/{name}", request(dataset, params, **state), True))
    result.raise_exceptions()
    return result
