"""Three tools that know of no framework."""

import pandas as pd
from matplotlib.figure import Figure

from toolresult import ToolResult

ORDERS = pd.DataFrame({"month": ["May", "June"], "orders": [410, 590]})


def chart() -> Figure:
    """Draw the orders of each month."""
    figure = Figure()
    figure.subplots().bar(ORDERS["month"], ORDERS["orders"])
    return figure


def table() -> pd.DataFrame:
    """List the orders of each month."""
    return ORDERS


def refund() -> ToolResult:
    """Refund the last order."""
    return ToolResult(None, success=False, error="The order has shipped.")


TOOLS = [chart, table, refund]
