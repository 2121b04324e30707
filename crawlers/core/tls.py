"""Whose certificates are trusted: those that the system trusts, and those in `SSL_CERT_FILE`."""

import os
import ssl
import sys
from functools import cache
from pathlib import Path

from crawlers.errors import InputError

_NOT_ABOUT_THE_ISSUER = {9, 10, 62, 64}
"""OpenSSL's codes for a certificate that is not yet valid, has expired, or is for another name or address."""


@cache
def system_trust() -> ssl.SSLContext:
    """truststore asks the system, also where Python has no root certificates, as from python.org on macOS.

    On Linux it reads the system's file of roots again for each connection, so it is left out where Python has read it.
    """
    context = ssl.create_default_context()
    if sys.platform == "darwin" or not context.cert_store_stats()["x509"]:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if name := os.environ.get("SSL_CERT_FILE"):
        _add_roots(context, name)
    context.set_alpn_protocols(["http/1.1"])
    return context


def why_refused(error: ssl.SSLCertVerificationError) -> str:
    """The cause, and the way to trust the issuer where that would help."""
    cause = str(getattr(error, "verify_message", error))
    if getattr(error, "verify_code", None) in _NOT_ABOUT_THE_ISSUER:
        return cause
    name = os.environ.get("SSL_CERT_FILE")
    other = f"to {name}, which SSL_CERT_FILE names" if name else "name it in SSL_CERT_FILE"
    return f"{cause} (if you trust its issuer, add that to the system's certificates or {other})"


def _add_roots(context: ssl.SSLContext, name: str) -> None:
    """OpenSSL reads the variable too, but takes only PEM and passes over a file that it cannot use."""
    try:
        content = Path(name).read_bytes()
        if b"-----BEGIN" in content:
            context.load_verify_locations(cafile=name)
        else:
            context.load_verify_locations(cadata=content)
    except (ssl.SSLError, ValueError):
        raise InputError(f"SSL_CERT_FILE: {name} is not a file of certificates in PEM or DER form") from None
    except OSError as error:
        raise InputError(f"SSL_CERT_FILE: cannot read {name}: {error.strerror}") from None
