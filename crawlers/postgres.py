"""Reading `DATABASE_URL`."""

import re

from crawlers.errors import InputError
from crawlers.secrets import conceal_in

_DRIVER = re.compile(r"\A(postgres(?:ql)?)(?:\+\w+)?://", re.IGNORECASE)
_CONNECTION_DEFAULTS = {
    "application_name": "forage",
    "connect_timeout": "10",
    # Without these, a write to a machine that has gone waits for a quarter of an hour.
    "keepalives_idle": "20",
    "tcp_user_timeout": "60000",
}


def connection_parameters(address: str) -> dict[str, str]:
    """libpq's parameters from a URL, which may name a driver as SQLAlchemy's do, or from `key=value` pairs."""
    from psycopg2 import ProgrammingError
    from psycopg2.extensions import parse_dsn

    conceal_in(address)
    try:
        return _CONNECTION_DEFAULTS | dict(parse_dsn(_escaped(_DRIVER.sub("postgresql://", address.strip()))))
    except (ProgrammingError, ValueError):  # libpq's own message may quote the password
        raise InputError("DATABASE_URL is not a Postgres address such as postgresql://user:secret@host/name") from None


def _escaped(url: str) -> str:
    """Escapes an `@` in the password, at which libpq would start the host and then print the rest."""
    return re.sub(r"(?<=://)[^/]*(?=@)", lambda login: login[0].replace("@", "%40"), url, count=1)
