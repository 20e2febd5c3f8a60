"""The signs and names of currencies."""

import re

_DOLLARS = {"usd": "us american", "cad": "canadian c ca", "aud": "australian a au", "nzd": "nz", "sgd": "singapore s"}
_DOLLARS |= {"hkd": "hk", "mxn": "mx", "twd": "nt"}
_PESOS = frozenset({"mxn", "php", "ars", "clp", "cop"})
_NAMES = {
    "eur": "€ euro euros",
    "gbp": "£ pound pounds sterling quid",
    "jpy": "yen 円",
    "cny": "yuan rmb 元",
    "inr": "₹ rs rupee rupees",
    "chf": "franc francs",
    "zar": "rand",
    "brl": "r$ reais",
    "krw": "₩",
    "pln": "zł zloty",
    "myr": "rm ringgit",
    "ngn": "₦ naira",
    "php": "₱",
    "rub": "₽ roubles rubles",
    "thb": "฿ baht",
    "ils": "₪ shekels",
    "uah": "₴",
    "vnd": "₫",
    "aed": "dirham dirhams",
    "czk": "kč",
}
_OTHER_CODES = {"sek", "nok", "dkk", "huf", "ron", "idr", "kes", "pkr", "bdt", "egp", "ghs", "sar"}

# Each sign or name, and the currencies that it could mean.
CURRENCIES: dict[str, frozenset[str]] = {
    **{code: frozenset({code}) for code in (*_DOLLARS, *_PESOS, *_NAMES, *_OTHER_CODES)},
    **{name: frozenset({code}) for code, names in _NAMES.items() for name in names.split()},
    **{
        name: frozenset({code})
        for code, countries in (_DOLLARS | {"nzd": "nz zealand", "hkd": "hk kong"}).items()
        for country in countries.split()
        for name in ((f"{country}$",) if len(country) == 1 else (f"{country}$", f"{country} dollars"))
    },
    "$": frozenset(_DOLLARS) | _PESOS,
    **dict.fromkeys(("dollar", "dollars"), frozenset(_DOLLARS)),
    **dict.fromkeys(("peso", "pesos"), _PESOS),
    **dict.fromkeys(("kr", "kronor", "kroner"), frozenset({"sek", "nok", "dkk"})),
    "₺": frozenset({"try"}),
    "¥": frozenset({"jpy", "cny"}),
}
WITH_DECIMAL_POINT = frozenset({"usd", "cad", "aud", "nzd", "sgd", "hkd", "gbp", "inr", "jpy", "cny", "myr"})

CURRENCY = "|".join(
    ("(?<![a-z])" if word[0].isalpha() else "") + re.escape(word) + ("(?![a-z])" if word[-1].isalpha() else "")
    for word in sorted(CURRENCIES, key=len, reverse=True)
)
_CURRENCY = re.compile(CURRENCY)


def currencies_named(text: str) -> dict[str, frozenset[str]]:
    """Each sign or name of a currency in the text, and the currencies that it could mean."""
    return {word: CURRENCIES[word] for word in _CURRENCY.findall(text.casefold())}


def currencies_in(text: str) -> frozenset[str] | None:
    """The currencies that the signs and names in a text could all mean: `$` is any dollar."""
    named = currencies_named(text).values()
    return frozenset.intersection(*named) if named else None
