"""Write times for the tests to read."""

import re


def spelt(time, form):
    """Do as `strftime`, which on Windows refuses a form with Chinese in it."""
    return re.sub(r"%[-:]?.", lambda code: time.strftime(code[0]), form)
