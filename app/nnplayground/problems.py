"""Reasons, other than bad input, why a request cannot be met."""


class Problem(Exception):
    status = 409


class NotFound(Problem):
    status = 404


class TooMany(Problem):
    status = 429


class Unavailable(Problem):
    status = 503
