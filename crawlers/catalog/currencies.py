"""From a currency's sign to its ISO 4217 code."""

import re
from collections.abc import Iterable

_CODE_LIST = """
AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP
CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF
IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK
MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR
SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES
VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""
_CODES = frozenset(_CODE_LIST.split())

THREE_DECIMALS = frozenset({"BHD", "JOD", "KWD", "LYD", "OMR", "TND"})
NO_DECIMALS = frozenset({"CLP", "COP", "HUF", "IDR", "IRR", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"})
"""Those whose prices are whole numbers, by law or by habit."""

# A sign with several codes means the one that the page gives a hint of; without a hint, the first, unless that is "?".
_SIGNS = {
    sign.casefold(): codes.split()
    for signs, codes in {
        "$ dollar dollars": "USD CAD AUD NZD MXN ARS CLP COP SGD HKD TWD UYU BRL",
        "€ euro euros eur": "EUR",
        "£": "GBP EGP",
        "¥": "JPY CNY",
        "kr kr. :-": "? SEK NOK DKK ISK",
        "Rs Rs.": "INR PKR LKR NPR",
        "peso pesos": "? MXN ARS CLP COP PHP UYU",
        "lei": "RON MDL",
        "руб руб. р. ₽": "RUB BYN",
        "元": "CNY TWD HKD",
        "ريال ریال": "SAR QAR OMR IRR",
        "درهم DH Dhs": "AED MAD",
        "US$ U$S $US": "USD",
        "C$ CA$ CDN$ Can$ $CA": "CAD",
        "A$ AU$": "AUD",
        "NZ$": "NZD",
        "HK$": "HKD",
        "S$ SG$": "SGD",
        "NT$": "TWD",
        "MX$ Mex$": "MXN",
        "AR$": "ARS",
        "CL$": "CLP",
        "CO$ COL$": "COP",
        "RD$": "DOP",
        "$U": "UYU",
        "R$": "BRL",
        "CN¥ RMB": "CNY",
        "円 JP¥": "JPY",
        "₩ 원": "KRW",
        "₹": "INR",
        "zł zl": "PLN",
        "Kč": "CZK",
        "Ft": "HUF",
        "Fr. SFr SFr.": "CHF",
        "₺ TL": "TRY",
        "₴ грн грн.": "UAH",
        "лв лв.": "BGN",
        "дин дин. din din.": "RSD",
        '₪ NIS ש"ח ש״ח': "ILS",
        "฿ บาท": "THB",
        "₫ đ VNĐ": "VND",
        "₱": "PHP",
        "Rp Rp.": "IDR",
        "RM": "MYR",
        "R": "ZAR",
        "₦": "NGN",
        "KSh": "KES",
        "GH₵ ₵": "GHS",
        "৳ Tk": "BDT",
        "₸ тг": "KZT",
        "₾": "GEL",
        "₼": "AZN",
        "֏": "AMD",
        "₡": "CRC",
        "₲": "PYG",
        "S/ S/.": "PEN",
        "ر.س SR": "SAR",
        "د.إ": "AED",
        "د.ك KD": "KWD",
        "د.ت DT": "TND",
        "ج.م جنيه E£": "EGP",
    }.items()
    for sign in signs.split()
}
_SHARED = sorted({code for codes in _SIGNS.values() if len(codes) > 1 for code in codes} - {"?"})
_BY_COUNTRY = {code[:2].lower(): code for code in _SHARED}  # A code starts with its country's.
_BY_LANGUAGE = {"sv": "SEK", "nb": "NOK", "nn": "NOK", "no": "NOK", "da": "DKK", "is": "ISK", "ja": "JPY", "zh": "CNY"}
_GENERIC_DOMAINS = {"co"}  # sold worldwide; Colombia's shops use com.co


def _pattern(sign: str) -> str:
    before = r"(?<![^\W\d_])" if sign[0].isalpha() and sign[0] < "\u0e00" else ""
    after = r"(?![^\W\d_])" if sign[-1].isalpha() and sign[-1] < "\u0e00" else ""
    return before + re.escape(sign) + after


SIGN = re.compile(
    rf"(?<![A-Za-z])(?:{'|'.join(sorted(_CODES))}|usd|gbp|chf|pln|sek|nok|dkk|czk|ron)(?![A-Za-z])(?: ?\$)?"
    rf"|(?i:{'|'.join(map(_pattern, sorted(_SIGNS, key=len, reverse=True)))})"
)
"""Finds a currency's code or sign in text that is in Unicode's NFKC form."""


def is_code(text: str) -> bool:
    return text in _CODES


def code_for(sign: str, hints: Iterable[str | None] = ()) -> str | None:
    """None where the sign is unknown, or several currencies share it equally and no hint picks one."""
    if is_code(code := sign.upper().rstrip(" $")):
        return code
    codes = _SIGNS.get(sign.casefold(), ["?"])
    code = next((hint for hint in hints if hint and hint in codes), codes[0])
    return None if code == "?" else code


def local_currencies(host: str, language: str) -> list[str]:
    """What the page's country domain and its `lang` suggest that a shared sign means, likeliest first."""
    *_, second, domain = ["", "", *host.partition(":")[0].split(".")]
    tongue, *regions = re.split(r"[-_]", language.lower())
    countries = [] if domain in _GENERIC_DOMAINS and second != "com" else [domain]
    codes = [*map(_BY_COUNTRY.get, [*countries, *regions]), _BY_LANGUAGE.get(tongue)]
    return [code for code in codes if code]
