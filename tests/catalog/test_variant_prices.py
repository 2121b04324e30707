"""Variants whose codes stand in a script, or whose prices stand in a box for each."""

import json

import pytest

from crawlers.catalog.products import read_product
from tests.catalog.pages import reading

SIZES = "<label>Size</label><select name=option1><option value=7>Large<option value=8>Small</select>"
COLORS = "<label>Colour</label><select name=option2><option>Red<option>Blue</select>"
LISTED = [{"option1": "Large", "sku": "J-L"}, {"option1": "Small", "sku": "J-S"}]
PRICE = "<p class=price>$60.00</p>"


def fields_of(body, *lists):
    scripts = "".join(f"<script>var variations = {json.dumps(one)};</script>" for one in lists)
    html = f"<title>Jumper</title>{scripts}<h1>Jumper</h1><form>{body}<button>Add to cart</button></form>"
    return read_product(reading(html), is_product_page=True).fields


def variants(body, *lists, fields=("name", "sku", "price")):
    found = fields_of(body, *lists)["variants"]
    return [tuple(one[name] for name in fields) for one in found or []]


def boxes(key, codes, second="<b class=price>$40.00</b>"):
    first, other = map(key.format, codes)
    return f"<div {first}><b class=price>$60.00</b></div><div {other} hidden>{second}</div>"


@pytest.mark.parametrize("key", ["id=variation-{}", "id=price_{}", "data-sku={}"])
def test_a_box_gives_the_price_of_the_sku_that_it_names(key):
    assert variants(boxes(key, ["J-L", "J-S"]) + SIZES, LISTED) == [("Large", "J-L", 60), ("Small", "J-S", 40)]


def test_a_box_may_name_the_value_of_a_menus_option():
    assert variants(boxes("data-variant-id={}", "78") + SIZES) == [("Large", None, 60), ("Small", None, 40)]
    assert variants(boxes("id=review-{}", "78") + SIZES) == [("Large", None, None), ("Small", None, None)]


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        ("<i class=old-price>$50.00</i> On sale: <b class=price>$40.00</b>", (40, 50, "InStock")),
        ("<b>Sold out</b>", (None, None, "OutOfStock")),
        ("<b class=price>+$5.00</b>", (None, None, "InStock")),
        ("<b>$40.00</b> <b>$48.00</b>", (None, None, "InStock")),
    ],
)
def test_what_a_box_says(shown, wanted):
    body = boxes("id=variation-{}", ["J-L", "J-S"], shown) + SIZES
    assert variants(body, LISTED, fields=("price", "regular_price", "availability"))[1] == wanted


def test_the_list_says_which_pairs_of_two_menus_exist():
    listed = [one | {"option2": color, "price": "60.00"} for one, color in zip(LISTED, ("Red", "Blue"), strict=True)]
    found = variants(PRICE + SIZES + COLORS, listed, fields=("sku", "size", "color", "price"))
    assert found == [("J-L", "Large", "Red", 60), ("J-S", "Small", "Blue", 60)]


def test_a_list_that_may_be_another_products_is_not_read():
    assert variants(PRICE + SIZES, LISTED, LISTED) == [("Large", None, None), ("Small", None, None)]
    assert variants(PRICE, LISTED) == []
    hats = [{"option1": name, "sku": f"H-{name}", "price": "9.00"} for name in ("Cap", "Beret")]
    assert variants(PRICE + SIZES, hats) == [("Large", None, None), ("Small", None, None)]


@pytest.mark.parametrize("prices", [(60, 70), (6000, 7000)])
def test_the_shown_price_says_whether_a_list_counts_in_cents(prices):
    listed = [one | {"price": price} for one, price in zip(LISTED, prices, strict=True)]
    assert variants(PRICE + SIZES, listed, fields=("price",)) == [(60,), (70,)]


@pytest.mark.parametrize("former", ["", "<s>$90.00</s>"])
def test_another_variants_amount_is_no_former_price(former):
    body = boxes("id=variation-{}", ["J-L", "J-S"], f"{former} <b class=price>$70.00</b>") + SIZES
    found = fields_of(body, LISTED)
    assert (found["price"], found["regular_price"]) == (60, None)
