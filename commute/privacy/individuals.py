"""The table of individuals, which exists only on request."""

import hmac
import os
import secrets

import pandas as pd

from commute.columns import PERSON
from commute.people.observed import Observed

KEY_VARIABLE = "COMMUTE_PSEUDONYM_KEY"
_PSEUDONYM_BYTES = 16


def list_people(observed: Observed, form: str) -> pd.DataFrame | None:
    """Give everybody's status and anchors, in the order of their ids or pseudonyms."""
    if form == "none":
        return None
    if observed.ids is None:
        raise ValueError("The ids were not kept, so the people cannot be listed.")
    as_they_are = form == "ids" or observed.pseudonymous
    ids = observed.ids.reindex(observed.people.index).tolist()
    table = observed.people[[name for name in PERSON if name in observed.people]].reset_index(
        drop=True
    )
    table.insert(0, "user_id", pd.array(ids if as_they_are else pseudonyms(ids), dtype="str"))
    return table.sort_values("user_id", ignore_index=True)


def pseudonyms(ids: list[str]) -> list[str]:
    """Replace ids by their HMAC-SHA-256, under the user's key or else one that is thrown away."""
    key = os.fsencode(os.environ.get(KEY_VARIABLE, "")) or secrets.token_bytes()
    return [hmac.digest(key, text.encode(), "sha256")[:_PSEUDONYM_BYTES].hex() for text in ids]
