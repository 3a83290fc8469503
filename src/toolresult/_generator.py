"""All that the library uses of the generator. Import this module only once a user has named a schema."""

from toolresult_codegen._datasets import OwnClass, UnusableSchema, own_class

__all__ = ["OwnClass", "UnusableSchema", "own_class"]
