"""The CSV exporter behind `-o` and `-O`."""

from collections.abc import Mapping
from typing import Any

from scrapy.exporters import CsvItemExporter

from crawlers import jsontext
from crawlers.files import cell


class TextCsvExporter(CsvItemExporter):
    """Writes nested values as JSON, and crawled text so that a spreadsheet does not run it."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return cell(jsontext.dumps(value).decode() if isinstance(value, dict | list) else value)
