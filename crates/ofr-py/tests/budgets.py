"""Searches that take a moment, as arguments of the estimator and of the command."""

from ofr import OFRRegressor

SMALL = {"preset": "quick", "population": 2, "generations": 1, "epochs": 30}
ENDLESS = {"preset": "thesis-1", "epochs": 100_000}


def small(**changes):
    return OFRRegressor(**SMALL | changes)


def flags(arguments):
    return [word for name, value in arguments.items() for word in (f"--{name.replace('_', '-')}", value)]
