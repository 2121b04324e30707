"""Sitemaps, and the structured data that pages publish, in one shape. `read_markup` is the way in."""

from crawlers.structured.markup import Markup, read_markup
from crawlers.structured.vocabulary import is_a, subtypes, type_named, types_of

__all__ = ["Markup", "is_a", "read_markup", "subtypes", "type_named", "types_of"]
