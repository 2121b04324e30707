import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.catalog.products import read_product
from crawlers.catalog.seeds import Kind, read_seeds
from crawlers.errors import InputError
from crawlers.spiders.catalog.refreshing import content_of
from tests.catalog.pages import ld, links, offer, product, prose, reading
from tests.catalog.storefronts import CARDS, OSCOMMERCE, PAGES, SHOPIFY, WOO_VARIABLE, page

HERE = "https://shop.example/products/desk"
BUY = "<button>Add to cart</button>"


def read(html, url=HERE, layout=None, **xpaths):
    return read_product(reading(html, url, **xpaths), is_product_page=False, layout=layout)


def values(html, *names, **options):
    found = read(html, **options).fields
    return tuple(found[name] for name in names)


@pytest.mark.parametrize("engine", PAGES)
def test_a_page_with_no_markup(engine):
    html, *wanted = PAGES[engine]
    assert values(html, "price", "regular_price", "currency", "sku", "availability") == tuple(wanted)


@pytest.mark.parametrize(
    "html",
    [
        page("<h1>Desks</h1>", "Desks"),
        page(
            "<h1>Desks</h1><aside><div class='price-range'><span>$10</span><span>$90</span></div></aside>",
            "Desks",
        ),
        "<h1>Desks</h1><ul>" + CARDS.partition("</li>")[0],
        "<h1>Desks</h1><ul><li><a href='/a'>Oak Desk</a> $5.00</li></ul>",
        "<h1>Desks</h1>" + "".join(f"<div><h2>Desk {n}</h2><b class='price'>${n}</b>{BUY}</div>" for n in (5, 6)),
        "<h1>Menu</h1><table>" + "".join(f"<tr><td>Soup {n}<td class='price'>${n}.00" for n in range(1, 6)),
        "<h1>Desk prices rise</h1><p>A desk now costs $120.00 in most shops, the survey found.</p>" + prose("desks"),
        "<h1>Oak Desk review</h1>"
        + f"<p>{'It is a sturdy desk. ' * 20}</p>" * 8
        + "<p>$120</p><a href='//b.example/'>Buy now</a>",
        f"<h1>Welcome</h1><h2>Deal of the day</h2><div><a href='/1'>Lamp</a> <b class=price>$5</b>{BUY}</div>",
        "<h1>Delivery</h1><p>Shipping: $4.95</p>",
        "<h1>Your basket</h1><p>Total: <b class='price'>$12.00</b></p><button>Buy now</button>",
        "<h1>Desks</h1><ul><li><a href='/a'>Oak Desk</a><p class=stock>Sold out</p><button disabled>Sold out</button>",
        "<h1>Desks</h1>" + "<div><h2>Desk</h2><p>Sold out</p><button disabled>Add to cart</button></div>" * 2,
        "<h1>The tour</h1><p>Sold out</p>" + prose("concerts"),
        "<h1>Our new shop</h1><form action='/subscribe'><input name=email><button>Notify me</button></form>",
        "<h1>Desks</h1><label><input type=checkbox>Out of stock</label><button>Out of stock (3)</button>" + CARDS,
    ],
)
def test_lists_and_articles_are_no_products(html):
    assert read(html) is None


@pytest.mark.parametrize(
    "html",
    [
        f"<p class=price>Free shipping! $40.00</p>{BUY}",
        f"<p class=price>$40.00 shipping included</p>{BUY}",
        f"<p class=price>Save 20% $40.00</p>{BUY}",
        f"<p class=price>$40.00 / kg</p>{BUY}",
        f"<p class=price>$40.00</p><p class=price>$20.00 / kg</p>{BUY}",
        f"<p>$40.00</p><p class=price>(1 kg = $80.00)</p>{BUY}",
        f"<p>$40.00</p><p class=price>($0.50 / count)</p>{BUY}",
        f"<p class=price>$40.00 ($8.00 per m²)</p>{BUY}",
        "<table><tr><th>Price<td>$40.00<tr><th>Tax<td>$8.00<tr><th>Stock<td>3</table>",
        '<script>state = {product: {name: "Desk", tags: {a: 1}, price: 40, inStock: true}};</script>',
        '<script>var product = {"price": "40.00", "available": true};</script>',
    ],
)
def test_the_price_among_other_words(html):
    assert values(f"<h1>Desk</h1>{html}", "price", "regular_price", "availability") == (40, None, "InStock")


def test_a_unit_price_in_brackets_is_no_price_even_alone():
    html = f"<h1>Wine</h1><p>SKU: W-1</p><p class=price>0.5 l (18,00 € / 1 l)</p>{BUY}"
    assert values(html, "sku", "price") == ("W-1", None)


@pytest.mark.parametrize("price", ["<p class=price>$45.00</p>", "<p>$45.00</p>"])
@pytest.mark.parametrize("title", ["Gift card $50", "$40 voucher"])
def test_an_amount_in_the_name_is_no_price(title, price):
    html = f"<ul><li>{title}</ul><h1>{title}</h1>{price}{BUY}"
    assert values(html, "title", "price", "regular_price") == (title, 45, None)


def test_a_model_code_is_no_part_of_the_title():
    assert values(OSCOMMERCE, "title") == ("Oak Desk",)
    assert values(f"<h1>Film <b>[DVD]</b></h1><b class=price>$5</b>{BUY}", "title", "sku") == ("Film [DVD]", None)


def test_a_description_in_a_column_before_the_title():
    site = "<p class=site-description>Furniture for every home</p>"
    rest = f"<h1>Desk</h1><b class=price>$5</b>{BUY}"
    assert values(site + rest, "description") == (None,)
    tab = "<b class=product-description-toggle>Product description</b>"
    tab += "<div id=tab-description>Solid oak, oiled by hand.</div>"
    assert values(site + tab + rest, "description") == ("Solid oak, oiled by hand.",)


@pytest.mark.parametrize("xpaths", [{}, {"price": "//*[@id='price']"}])
@pytest.mark.parametrize(
    "html",
    [
        "<h1>Oak Desk</h1><p>Sold out</p><form action='/cart/add'><button disabled>Sold out</button></form>",
        "<h1>Oak Desk</h1><p class=stock>Out of stock</p><button>Notify me</button>",
        "<h1>Oak Desk</h1><form action='/cart/add'><button>Notify me</button></form>",
        "<h1>Oak Desk</h1><button name=add disabled>Sold out</button>",
        "<h1 class=product_title>Oak Desk</h1><p class='stock out-of-stock'>Out of stock</p>",
        "<h1>Oak Desk</h1><p>Sold out</p><p>It comes with a voucher that is worth $5.00 in any of our cafes.</p>"
        "<button disabled>Add to cart</button>",
    ],
)
def test_a_sold_out_product_needs_no_price(html, xpaths):
    assert values(page(html), "title", "price", "availability", **xpaths) == ("Oak Desk", None, "OutOfStock")


@pytest.mark.parametrize("paragraphs", [1, 60])
@pytest.mark.parametrize("words", ["This product is currently unavailable.", "Dieser Artikel ist nicht verfügbar."])
def test_a_product_that_calls_itself_unavailable_needs_no_price_and_no_button(words, paragraphs):
    picture = "<div class=product-images><img src=/desk.jpg></div>"
    html = "<div class=band><h1>{}</h1></div><div class=band><a href=/>Home</a>{}<p>{}</p></div>"
    found = values(html.format("Oak Desk", picture + prose("oak", paragraphs), words), "title", "price", "availability")
    assert found == ("Oak Desk", None, "OutOfStock")
    assert read(html.format("Sorry", "<img src=/sad.jpg>", words)) is None
    assert read(html.format("Product unavailable", picture, words)) is None


@pytest.mark.parametrize(
    ("name", "state"), [("not-orderable", "OutOfStock"), ("btn--sold-out", "OutOfStock"), ("x", None)]
)
def test_a_disabled_button_may_say_by_its_class_that_nothing_is_left(name, state):
    html = f"<h1>Desk</h1><b class=price>$5</b><p>SKU: D-1</p><button class='btn {name}' disabled>Add to cart</button>"
    assert values(html, "availability") == (state,)


def test_a_description_is_the_paragraphs_that_the_meta_description_begins():
    text = "<p>Solid oak, <b>oiled</b> by hand.</p><p>It seats two.</p><p class=note>Prices include tax.</p>"
    html = "<meta name=description content='{}'><h1>Desk</h1>" + f"{text}<b class=price>$5</b>{BUY}"
    assert values(html.format("Solid oak, oiled by…"), "description") == ("Solid oak, oiled by hand.\nIt seats two.",)
    assert values(html.format("Furniture for every home"), "description") == (None,)


def test_a_menu_that_only_its_id_calls_the_variants():
    menu = "<select name=product_id id=product-variations-7><option value=8>Oak<option value=9>Ash</select>"
    (variants,) = values(f"<h1>Desk</h1><b class=price>$5</b>{menu}{BUY}", "variants")
    assert [each["name"] for each in variants] == ["Oak", "Ash"]


@pytest.mark.parametrize(
    "slide", ["<img src=/{0}-600x600.jpg>", "<div style='background:url(/{0}.jpg__600.jpg)'></div>"]
)
@pytest.mark.parametrize("source", ["markup", "meta"])
def test_the_gallery_completes_the_one_picture_that_is_declared(source, slide):
    def pictures(first):
        head = f"<meta property=og:type content=product><meta property=og:image content={first}>"
        head = ld(product("Desk", 5, image=first)) if source == "markup" else head
        found = read(f"{head}<h1>Desk</h1><b class=price>$5</b>{BUY}<div class=gallery>{slides}<p>{thumbs}</p></div>")
        return [picture.url.removeprefix("https://shop.example/") for picture in found.pictures]

    names = ("front", "side", "back")
    slides = "".join(f"<a href=/{name}.jpg>{slide.format(name)}</a>" for name in names)
    thumbs = "".join(f"<img src=/{name}_thumb.jpg>" for name in names)
    assert pictures("/front-850x850.jpg") == ["front-850x850.jpg", "side.jpg", "back.jpg"]
    assert pictures("/other.jpg") == ["other.jpg"]


def test_every_field_names_its_source():
    found = read(
        page(f"""<ol class="breadcrumb"><li><a href="/">Home</a> / <li><a href="/desks">Desks</a></ol>
        <div class="gallery"><a href="/big.jpg"><img src="/small.jpg"></a></div><h1>Oak Desk</h1>
        <div class="star-rating" title="Rated 4.5 out of 5"></div><b class="price">$120</b>{BUY}
        <p>EAN: 4006381333931</p><p>MPN: X-200</p><p>Brand: Brand 1</p>
        <div class="description"><h2>Description</h2><p>Solid oak, oiled by hand.</p></div>""")
    ).fields
    filled = {name: value for name, value in found.items() if value and name != "sources"}
    assert filled == {
        "title": "Oak Desk",
        "brand": "Brand 1",
        "description": "Solid oak, oiled by hand.",
        "gtin": "4006381333931",
        "mpn": "X-200",
        "price": 120,
        "currency": "USD",
        "availability": "InStock",
        "rating": 4.5,
        "breadcrumbs": ["Home", "Desks"],
        "main_image": "https://shop.example/big.jpg",
    }
    assert found["sources"] == dict.fromkeys(filled, "page")


def test_markup_gives_the_new_fields():
    former = offer(15, priceType="https://schema.org/StrikethroughPrice")
    node = product(
        "Desk",
        offers=offer(10, availability="http://schema.org/preorder", priceSpecification=former),
        sku="D-1",
        gtin13="4006381333931",
        mpn="M1",
        aggregateRating={"ratingValue": "8", "bestRating": 10, "reviewCount": "1,200"},
    )
    steps = [{"position": 2, "item": {"name": "Desks"}}, {"position": 1, "name": "Home"}]
    html = ld(node, {"@type": "BreadcrumbList", "itemListElement": steps})
    names = ("availability", "regular_price", "sku", "gtin", "mpn", "rating", "rating_count", "breadcrumbs")
    assert values(html, *names) == ("PreOrder", 15, "D-1", "4006381333931", "M1", 4, 1200, ["Home", "Desks"])


def test_rules_give_the_new_fields_and_the_users_own():
    html = "<h1>Desk</h1><b>$5</b><s>$8</s><i>Ausverkauft</i><u>SKU: A1</u><p>Oak</p><q>S - $5</q><q>M (sold out)</q>"
    rules = {"title": "//h1", "price": "//b", "regular_price": "//s", "availability": "//i", "sku": "//u"}
    found = read(html, material="//p", weight="//absent", variants="//q", **rules).fields
    wanted = {"regular_price": 8, "availability": "OutOfStock", "sku": "A1", "material": "Oak", "weight": None}
    assert wanted.items() <= found.items()
    assert [(one["name"], one["price"], one["availability"]) for one in found["variants"]] == [
        ("S", 5, None),
        ("M", None, "OutOfStock"),
    ]
    assert found["sources"]["material"] == "xpath"


def test_any_name_before_xpath_is_a_column(tmp_path):
    def seeds(*columns):
        (tmp_path / "s.csv").write_text(f"url,{','.join(columns)}\nhttp://a.example{',//p' * len(columns)}")
        return read_seeds(str(tmp_path / "s.csv"), Kind.PRODUCT)

    [seed] = seeds("Care Label XPath", "subtitle_xpath", "unit_price_xpath", "SKU_xpath")
    assert list(seed.own_fields) == ["care_label", "subtitle", "unit_price"]
    for column, message in (("prise_xpath", "did you mean price_xpath"), ("images_xpath", "would replace")):
        with pytest.raises(InputError, match=message):
            seeds(column)


def test_where_markup_and_page_disagree():
    marked = ld(product("Oak Desk", offers=offer(150, "USD", availability="InStock")))
    found = read(
        marked + page("<h1>Oak Desk</h1><p class='price'><s>$150</s> $120</p><p class='stock'>Sold out</p>")
    ).fields
    assert (found["price"], found["regular_price"], found["availability"]) == (120, 150, "OutOfStock")
    assert found["conflicts"] == {"price": {"markup": 150}, "availability": {"markup": "InStock"}}
    assert (found["sources"]["price"], found["sources"]["title"]) == ("page", "markup")
    agreed = read(marked + page(f"<h1>Oak Desk</h1><p class='price'>$150</p>{BUY}")).fields
    assert (agreed["sources"]["price"], agreed["conflicts"]) == ("markup", {})


def test_each_variant_has_its_own_price_and_stock():
    def variants(html):
        return [(one["size"], one["price"], one["availability"]) for one in read(html).fields["variants"]]

    assert variants(SHOPIFY) == [("S", 120, "OutOfStock"), ("M", 140, "InStock"), ("L", 150, "InStock")]
    assert variants(WOO_VARIABLE) == [("s", 10, "OutOfStock"), ("m", 12.5, "InStock"), ("l", 15, "InStock")]
    menu = "<select name='size'><option value=''>Choose<option disabled>S<option>M - $12<option>L (+$2)</select>"
    assert variants(f"<h1>Desk</h1><b class='price'>$12</b>{menu}{BUY}") == [
        ("S", None, "OutOfStock"),
        ("M", 12, "InStock"),
        ("L", None, "InStock"),
    ]
    sizes = [
        product(size, size=size, offers=offer(9, availability=state))
        for size, state in (("S", "SoldOut"), ("M", "InStock"))
    ]
    assert variants(ld({"@type": "ProductGroup", "name": "Desk", "hasVariant": sizes})) == [
        ("S", 9, "SoldOut"),
        ("M", 9, "InStock"),
    ]
    table = "<table><tr><th>Size<th>Price<tr><td>S<td>$10<td>Sold out<tr><td>M<td>$12<td>In stock</table>"
    assert variants(f"<h1>Desk</h1>{table}{BUY}") == [("S", 10, "OutOfStock"), ("M", 12, "InStock")]
    assert values(f"<h1>Desk</h1>{table}{BUY}", "price", "regular_price") == (12, None)
    noted = "<table><tr><th>Size<th>Stock<th>Price<tr><td>S<td><td>$10<tr><td><td colspan=2>$1 back<tr><td>M<td><td>$12"
    assert [one[:2] for one in variants(f"<h1>Desk</h1>{noted}</table>{BUY}")] == [("S", 10), ("M", 12)]
    details = "<table><tr><td><table><tr><td>Type:<td>Oak<tr><td>Price:<td>$10<tr><td>Size:<td>M</table></table>"
    assert values(f"<h1>Desk</h1>{details}{BUY}", "price", "variants") == (10, None)
    row = '<b class=price>$9</b><ul class=sizes><li class="sold-out">S<li>M</ul>'
    assert variants(f"<h1>Desk</h1>{row}{BUY}") == [("S", None, "OutOfStock"), ("M", None, "InStock")]
    config = {
        "attributes": {
            "7": {"code": "size", "options": [{"label": "S", "products": ["1"]}, {"label": "M", "products": ["2"]}]}
        },
        "optionPrices": {"1": {"finalPrice": {"amount": 9}}, "2": {"finalPrice": {"amount": 11}}},
    }
    magento = f'<h1>Desk</h1><b class="price">$9</b>{BUY}<script>{json.dumps(config)}</script>'
    assert variants(magento) == [("S", 9, None), ("M", 11, None)]
    assert values(SHOPIFY, "price", "sku", "availability", url=f"{HERE}?variant=1") == (120, "D-S", "OutOfStock")
    assert values(WOO_VARIABLE, "price", "sku", url=f"{HERE}?attribute_pa_size=l") == (15, "D-l")


OFFERS = [offer(10 * n, sku=f"D-{n}", url=f"/products/desk?variant={n}") for n in (1, 2, 3)]


@pytest.mark.parametrize(
    "url",
    [
        f"{HERE}?variant=2&currency=EUR",
        f"{HERE}?utm_source=x&variant=2",
        f"{HERE}?sku=D-2",
        "https://shop.example/collections/all/products/desk?variant=2",
        "https://shop.example/de/products/desk/?variant=2",
    ],
)
@pytest.mark.parametrize(
    "html",
    [
        ld(product("Desk", offers=OFFERS, sku="D-1", url="/products/desk")),
        ld(
            {
                "@type": "ProductGroup",
                "name": "Desk",
                "hasVariant": [product(o["sku"], offers=o, sku=o["sku"]) for o in OFFERS],
            }
        ),
        ld(*(product("Desk", offers=o, sku=o["sku"]) for o in OFFERS)),
        ld(*(product(f"Desk {o['sku']}", offers=o, sku=o["sku"]) for o in OFFERS)),
    ],
    ids=["offers", "group", "products", "named products"],
)
def test_the_variant_that_the_url_selects(html, url):
    assert values(html + links("/products/desk"), "price", "sku", url=url) == (20, "D-2")


@pytest.mark.parametrize(
    "title", ["Buy Oak Desk online | Shop 1", "Buy our best seller", "Lamp oil and more: Oak Desk"]
)
def test_the_one_priced_product_among_suggestions(title):
    html = ld({"@type": "Product", "name": "Lamp"}, product("Oak Desk", 9), {"@type": "Product", "name": "Chair"})
    assert values(f"<title>{title}</title>{html}", "title", "price") == ("Oak Desk", 9)


def test_a_marked_up_page_teaches_the_rest():
    def body(name, price, code):
        return f'<div class="a"><h2 class="b">{name}</h2><p class="c">{price}</p><p class="d">{code}</p></div>'

    taught = read(ld(product("Desk", 120, sku="D-1")) + body("Desk", "120,00", "D-1")).places
    bare = body("Lamp", "35,50", "L-7")
    assert read(bare) is None
    found = read(bare, layout={name: [place] for name, place in taught.items()}).fields
    assert (found["title"], found["price"], found["sku"]) == ("Lamp", 35.5, "L-7")
    assert (found["sources"]["price"], found["sources"]["sku"]) == ("site", "site")


PIECES = st.sampled_from(
    [
        *(
            "<h1>",
            "</h1>",
            "<div class='price'>",
            "</div>",
            "<s>",
            "<a href='/x'>",
            "<li>",
            "<select name=size>",
            "<option>",
        ),
        *("Desk", "$", "12", ",99", "€", "SKU:", "Sold out", BUY, "<img src=a.jpg>", "<input type=radio name=size>"),
        '<script>x={"name":"Desk","price":{"price":[]},"variants":[1,{"sku":{},"price":"1e999"}],"options":7}</script>',
    ]
)


@given(st.lists(PIECES, max_size=25))
def test_any_page_gives_a_product_with_sources_or_none(pieces):
    found = read("<h1>Desk</h1>" + "".join(pieces))
    if found:
        filled = {name for name, value in found.fields.items() if value is not None} - {"sources", "conflicts"}
        assert filled == set(found.fields["sources"])


@pytest.mark.parametrize(
    ("html", "price"),
    [
        ("<p class=price>$19.00 per month</p>", 19),
        ("<p>$19/mo</p>", 19),
        ("<p class=price><b>$19</b> <small>/ month</small></p>", 19),
        ("<p class=monthly-price>$19.00 monthly</p>", 19),
        ("<p class=price>From $19.00 a week</p>", 19),
        ("<p class=price>19,00 € pro Monat</p>", 19),
        ("<p class=price>19,00 € mtl.</p>", 19),
        ("<p class=price>19,00 € par mois</p>", 19),
        ("<p class=price>$19.00 per year</p>", 19),
        ("<p class=price><del>$25.00/month</del> $19.00/month</p><p>Shipping: $4.95</p>", 19),
        ("<p class=price>$19.00 per month</p><p>$400.00</p>", 400),
        ("<p class=price>$19.00 per month</p>" + ld(product("Coffee Box", offers=offer(400, "USD"))), 400),
        ("<p class=price>or $19.00/mo</p>", None),
        ("<p class=price>As low as $19.00/mo</p>", None),
        ("<p class=price>$19.00/mo at 0% APR</p>", None),
        ("<p class=price>$19.00/mo for 24 months</p>", None),
        ("<p class=financing>$19.00 per month</p>", None),
        ("<p class=price>Save $19.00 per month</p>", None),
    ],
)
def test_a_price_per_month_counts_where_it_is_the_only_one_and_no_instalment(html, price):
    found = read(f"<title>Coffee Box</title><h1>Coffee Box</h1>{html}{BUY}")
    assert (found and found.fields["price"]) == price


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Rents rise</h1><p>A room now costs $900 per month in most towns.</p>" + prose("rents"),
        "<h1>Barista wanted</h1><p>$2,900 per month</p>" + prose("the job"),
        "<h1>Plans</h1>" + "".join(f"<div><h2>Plan {n}</h2><b class=price>${n}/month</b>{BUY}</div>" for n in (5, 9)),
    ],
)
def test_other_amounts_per_month_make_no_product(html):
    assert read(html) is None


def specified(**unit):
    specification = {"@type": "UnitPriceSpecification", "price": 19, **unit}
    return ld(product("Coffee Box", offers=offer(19, priceSpecification=specification)))


@pytest.mark.parametrize(
    ("html", "period"),
    [
        ("<p class=price>$19.00</p>", None),
        ("<p class=price><b>$19</b> <small>/ month</small></p>", "month"),
        ("<p class=price>$19/mo.</p>", "month"),
        ("<p class=price>19,00 € mtl.</p>", "month"),
        ("<p class=monthly-price>$19.00</p>", "month"),
        ("<p class=price>Monthly price: $19.00</p>", "month"),
        ("<p class=price>$19.00 a week</p>", "week"),
        ("<p class=price>19,00 € par an</p>", "year"),
        ("<p class=price>$19.00 every 3 months</p>", "3 months"),
        ("<p class=price>$19.00 per day</p>" + ld(product("Coffee Box", offers=offer(19, "USD"))), "day"),
        (specified(unitCode="MON"), "month"),
        (specified(referenceQuantity={"value": 2, "unitCode": "ANN"}), "2 years"),
        (specified(unitText="kg"), None),
        (specified(unitCode="MON", price=2), None),
        ("<p class=price>$19.00 per tag</p>", None),
        ("<p class=price>The Coffee Annual $19.00</p>", None),
        ("<p class=price>$19.00 per module</p><p>$4.00</p>", None),
        ("<p class=price>$19.00</p><p>or $2.00/mo</p>", None),
        ("<p class=price>$19.00</p><p>Subscribe: $19.00/month</p>", None),
        ("<p class=price>$19.00</p><p>Monthly deliveries are possible.</p>", None),
    ],
)
def test_the_period_that_a_price_pays_for(html, period):
    assert values(f"<title>Coffee Box</title><h1>Coffee Box</h1>{html}{BUY}", "price", "price_period") == (19, period)


def test_a_new_period_is_a_change():
    monthly, yearly = (read(f"<h1>Box</h1><p class=price>$19 per {each}</p>{BUY}").fields for each in ("month", "year"))
    assert content_of(monthly) != content_of(yearly)


def test_a_column_that_ends_in_related_products_is_no_card():
    other = "<div><a href=/chair><img src=/chair.png><h6>Oak Chair</h6><b class=price>$9.00</b></a></div>"
    column = f"<p>Solid oak.</p><b class=price>$29.00</b>{BUY}<h2>Related products</h2><div>{other}</div>"
    assert values(f"<div><h1>Oak Desk</h1></div><div>{column}</div>", "price", "availability") == (29, "InStock")


def test_a_templates_comments_split_no_value():
    html = f"<h1>Desk</h1><p class=price>$<!-- -->1<!-- -->,299</p><p>SKU: OD-<!--?lit$1$-->7<!---->00</p>{BUY}"
    assert values(html, "price", "sku") == (1299, "OD-700")
