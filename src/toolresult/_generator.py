"""All that the library uses of the generator. Import this module only once a user has named a schema."""

from typing import TYPE_CHECKING

from toolresult_codegen._datasets import CannotJoin, DatasetOptions, UnusableSchema, dataset_for

if TYPE_CHECKING:  # It needs the codegen extra, whose absence `dataset_for` explains.
    from toolresult_codegen._datasets.dataset import Dataset

__all__ = ["CannotJoin", "Dataset", "DatasetOptions", "UnusableSchema", "dataset_for"]
