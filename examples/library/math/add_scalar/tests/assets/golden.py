"""The reference for the cases in ../st."""

__golden__ = {"kernel": {"add_scalar": "add_scalar"}}


def add_scalar(x, value=1.0, **_):
    return x + value
