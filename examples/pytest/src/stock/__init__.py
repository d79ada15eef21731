"""Counts what is on the shelf."""


def total(counts):
    return sum(counts)
