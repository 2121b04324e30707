"""A product's fields as they are filled in, each with its source and with what a source that lost said."""

from typing import Any

from crawlers.catalog.evidence import Evidence
from crawlers.catalog.markup import Thing
from crawlers.catalog.offers import Offered
from crawlers.catalog.storefront import choices, variant_prices
from crawlers.catalog.storefront.view import Box
from crawlers.catalog.variants import Variant, completed, selected

ARTICLE_IDS = ("sku", "productid", "productgroupid", "gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn", "mpn")
_ORDER = (
    *("title", "brand", "description", "product_id", "sku", "gtin", "mpn", "color", "size", "price", "regular_price"),
    *("currency", "price_period", "availability", "rating", "rating_count", "breadcrumbs", "variants", "main_image"),
)
NO_MARKUP = Offered(Thing({}, {}), [])


class Sheet:
    """`picked` are the variants that the URL selects."""

    def __init__(self, evidence: Evidence) -> None:
        self.values: dict[str, Any] = dict.fromkeys(_ORDER)
        self.sources: dict[str, str] = {}
        self.conflicts: dict[str, dict[str, Any]] = {}
        self.evidence, self.reading, self.meta = evidence, evidence.reading, evidence.markup.meta
        self.offered, self.marked = evidence.offered or NO_MARKUP, evidence.marked
        self.shopper, self.script = evidence.shopper, evidence.embedded
        self.region = evidence.shopper.region if evidence.shopper else None
        self.variants, self.variants_source = self._find_variants()
        self.picked = [self.variants[n] for n in selected([one.address for one in self.variants], evidence.page.url)]

    def set(self, name: str, **said: Any) -> None:
        """The first source that says something wins."""
        source = next((source for source, value in said.items() if value not in (None, "", [])), None)
        self.values[name] = said[source] if source else None
        if source:
            self.sources[name] = source
        else:
            self.sources.pop(name, None)

    def lost(self, name: str, source: str, value: Any) -> None:
        if value is not None and value != self.values[name] and source != self.sources.get(name):
            self.conflicts.setdefault(name, {})[source] = value

    def ruled(self, column: str, joint: str = " ") -> str:
        return joint.join(text.replace("\n", joint) for text in self.reading.texts(column))

    def seen(self, name: str, box: Box | None) -> str:
        """`site` for what stands where the site's other pages have it, on a page that is not clear by itself."""
        shopper = self.shopper
        return "site" if shopper and box and not shopper.is_clear and shopper.is_taught(name, box) else "page"

    def _find_variants(self) -> tuple[list[Variant], str]:
        evidence, marked, scripted = self.evidence, self.evidence.marked_variants, self.script.variants
        if marked and len(marked) >= len(scripted):
            return completed(marked, scripted), "markup"
        if scripted:
            return completed(scripted, marked), "script"
        if self.region is None:
            return [], "page"
        offered = choices.find_choices(self.region, evidence.amounts_in)
        listed = choices.among_choices(evidence.listed_variants, self.region)
        variants = completed(listed, offered) if len(listed) >= len(offered) else completed(offered, listed)
        source = "script" if any(one.price for one in listed) else "page"
        return variant_prices.with_shown_prices(variants, self.region, evidence.tags), source
