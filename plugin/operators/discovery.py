"""The operator that turns a phrase into a dimension."""

import pearl_ops as po

from .base import Step


class MakeDimension(Step):
    step_name = "make_dimension"
    title = "make a phrase a dimension"
    summary = "Tag everyone yes or no for a phrase, such as one that was discovered"
    sources = (po.make_dimension,)


OPERATORS = [MakeDimension]
