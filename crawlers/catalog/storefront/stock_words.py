"""What shops write about stock, in the languages of most of the web's shops."""

import re

from crawlers.catalog.storefront.phrases import any_label, any_of, any_words

_OUT = any_words(r"""
    out of stock|sold.?out|(?:not|no longer) (?:currently )?(?:in stock|available)|unavailable|no stock
    (?<![\d.,])0 (?:in stock|available|left)|^(?:stock|in stock|available): ?0$|^sold$|has (?:been )?sold$
    (?:listing|auction) has ended
    (?:cannot|can.t) be (?:bought|ordered|purchased)|nicht (?:mehr )?bestellbar
    (?:nie je|není) možné (?:\w+ )?(?:kúpi|koupi|objedna)|pole (?:hetkel )?(?:saadaval|laos|müügil)|אינו במלאי
    nu (?:mai )?este (?:în stoc|disponibil)|nėra sandėlyje|(?:notify|email) me when|ausverkauft|vergriffen
    nicht (?:mehr |sofort )?(?:auf lager|lieferbar|verfügbar|vorrätig)|rupture|épuisée?|indisponible
    (?:non|plus|pas) (?:disponible|en stock)|agotad[oa]|sin (?:stock|existencias)|no (?:está )?disponible
    fuera de stock|esgotad[oa]|indispon[ií]vel|(?:sem|fora de) (?:estoque|stock)|esaurit[oa]
    non (?:è )?(?:più )?disponibile|uitverkocht|niet (?:meer )?(?:op voorraad|leverbaar|beschikbaar)|niedostępn
    wyprzedan|brak (?:w magazynie|towaru|na stanie|produktu)|vypr[oe]d[aá]n|nen[ií] (?:skladem|dostupn)|nedostupn
    nie je (?:na sklade|skladom)|elfogyott|nincs (?:raktáron|készleten)|nem (?:elérhető|rendelhető)|stoc epuizat
    indisponibil|slut i lager|slutsåld|(?:ej|inte) i lager|udsolgt|utsolgt|ikke på lager|loppuunmyyty|loppu varastosta
    ei (?:varastossa|saatavilla|ole saadaval|ole laos)|läbi müüdud|(?:laost )?otsas|išparduota
    nav (?:pieejam|noliktav)|rasprodano|razprodano|nema na (?:stanju|zalih)|ni na zalogi|нет (?:в наличии|на складе)
    не в наличии|распродан|закончился|отсутствует|нема[єе]? в наявності|изчерпан|неналичен|няма наличност|не е наличен
    εξαντλ|μη διαθέσιμο|tükendi|stokta yok|אזל|לא במלאי|חסר במלאי|غير متوفر|غير متاح|نفذت?|نفدت?|ناموجود|在庫切れ
    在庫なし|在庫がありません|売り?切れ|品切れ|完売|缺货|缺貨|售罄|售完|无货|품절|hết hàng|stok habis|สินค้าหมด
""")
AWAITED = any_words(r"""
    notify me|(?:e-?mail|notify|alert) when|join (?:the )?wait(?:ing)? ?list|not yet (?:available|in stock)
    (?:in stock|available)(?: again)? soon|(?:when|once) (?:it.s |it is )?(?:back|available|in stock)
    benachrichtige\w* (?:sie )?mich|mich benachrichtigen|bald (?:wieder )?(?:verfügbar|lieferbar)|me prévenir
    prévenez.moi|m.alerter|bientôt (?:disponible|en stock)|av[ií]s[ae](?:n|r)?.?me|pr[oó]ximamente disponible|avvisami
    binnenkort (?:weer )?(?:leverbaar|beschikbaar)|powiadom (?:mnie )?o dostępności|(?:сообщить|уведомить) о поступлении
""")
"""That the product will come. A page may say so of one size, or keep it for a script to show."""
_IN = any_words(r"""
    (?:low|limited) stock|low in stock|last (?:one|few|pieces?|items?)\W*$|(?:a )?few left
    in.?stock|available\b|only \d+ left|\d+ left|ready to ship|(?:usually )?ships (?:in|within|today)|auf lager
    lieferbar|verfügbar|vorrätig|versandfertig|en stock|disponible|hay existencias|en existencia|em (?:estoque|stock)
    dispon[ií]vel|disponibile|disponibilità immediata|op voorraad
    leverbaar|dostępn[yae]\b|w magazynie|na stanie|sklad[eo]m
    na sklad[eě]|raktáron|készleten|[iî]n stoc|i lager|på lager|varastossa|laos\b|saadaval|sandėlyje|noliktavā
    na (?:stanju|zalihi|zalogi)|в наличии|на складе|в наявності|в наличност|наличен|διαθέσιμο|σε απόθεμα|stokta|במלאי
    dostupn[éýáoa]\b|доступ(?:ен|но|на)\b|disponibil\b|elérhető\b|saatavilla|tillgänglig\b|pieejams|in voorraad
    متوفر|موجود|在庫あり|有货|有貨|现货|現貨|재고 ?있음|còn hàng|tersedia|มีสินค้า
""")
_NOT = any_of(r"""
    not|isn.t|no|none|nicht|kein\w*|non|pas|não|niet|geen|nie|nen[ií]|nejsou|nem|nincs|nu|inte|ej|ikke|ei|pole|nėra|nav
    nije|ni|nema|не|нет|нема[єе]?|няма|δεν|μη|לא|אין|غير|ليس|không|tidak|belum|(?<![\d.,])0
""")
_FILLER = any_of(r"""
    currently|presently|longer|more|yet|items?|units?|mehr|derzeit|aktuell|momentan|länger|est[áaàe]?|se|encuentra|hay
    [eéè]|più|ancora|encore|actuellement|mais|meer|langer|jest|już|ma|je|mai|är|er|längre|længere|lenger|ole|enää|е|ks
    szt\.?|шт\.?|stück|είναι|for|on
""")
_DENIED = any_words(rf"""
    {_NOT} (?:{_FILLER} ){{0,2}}{_IN.pattern}
    {_IN.pattern} (?:нет|нема[єе]?|няма|nen[ií]|nincs|yok|değil|kalmad\w+|bulunm[au]\w+|نیست|نمی\w*)\b
    (?:没|沒|无|無)有?(?:货|貨|现货|現貨|库存|庫存)|(?:在庫|재고|库存|庫存)[\s:：]*(?:なし|無し|×|없음|不足)|ไม่มีสินค้า
    недоступ(?:ен|н[аоиі])|nepieejam|mevcut değil|ej tillgänglig
""")
_NEARLY = any_words(r"""
    (?:almost|nearly|fast|bald|presque|bientôt|casi|quasi|quase|bijna|prawie|téměř|nästan|snart|почти|майже) (?=\w)
""")
_LATER = any_of(r"pre.?order|back.?order|vorbestell|nachbestell|précommand|preordin|предзаказ|под заказ")
_NOT_LATER = re.compile(rf"\b{_NOT} (?:(?:{_FILLER}|available|be) ){{0,3}}{_LATER}\w*")
_MAY_ALSO = re.compile(r"[(,;–-] ?(?:can|may|more|kann|weitere|peut|puede|pode|può|kan|może|lze|мож\w+)\b.*")
"""What a shop adds to a stock, as in "5 in stock (can be backordered)"."""
_COUNTED = re.compile(rf"(?<![\d.,])[1-9]\d* (?:{_FILLER} )?(?!available (?:for|on|to)){_IN.pattern}")
ANSWER = re.compile(
    r"[:：] ?(?:(?P<no>no|nein|non|não|nee|nie|ne|nem|nu|nej|nei|ei|yok|hayır|нет|ні|не|όχι|לא|لا|0)"
    r"|yes|ja|oui|s[iíì]m?|tak|[aá]no|igen|da|kyllä|evet|да|так|ναι|[1-9]\d*)(?![\w.,-])"
)
"""To a label such as "In stock:"."""
_STATES = {
    "Discontinued": any_words(
        "discontinued|nicht mehr im sortiment|descatalogado|снят с производства|販売終了|生産終了"
    ),
    "PreOrder": any_words(
        r"pre.?order|vorbestell|précommande|preventa|pré.?venda|preordin|przedsprzedaż|предзаказ|予約"
    ),
    "BackOrder": any_words(r"(?:available )?(?:on )?back.?order|nachbestell|lieferrückstand|под заказ|під замовлення"),
    "OutOfStock": re.compile(f"{_OUT.pattern}|{AWAITED.pattern}|{_DENIED.pattern}"),
    "InStock": _IN,
}
STOCK_LABEL = any_label(r"""
    availability|stock(?: status)?|status|verfügbarkeit|lagerbestand|disponibilit[éàa]t?e?|disponibilidade?
    beschikbaarheid|voorraad|dostępność|dostupnos[tť]|lagerstatus|saatavuus|наличие|наявність|наличност|stok durumu
    在庫状況|доступность|доступність
    (?:наличие|наявність) (?:товар[ау]|на складі|на складе)|статус|stock (?:level|availability)
    lieferstatus|lieferbarkeit|bestand|état du stock|existencias
    estoque|voorraadstatus|stan magazynowy|skladová dostupnost
    elérhetőség|készlet(?:információ)?|disponibilitate|stoc
    tillgänglighet|til(?:gængelighed|gjengelighet)|lager|varastotilanne
    saadavus|laoseis|prieinamumas|likutis|pieejamība|raspoloživost|razpoložljivost|zaloga|διαθεσιμότητα|stok|זמינות|מלאי
    (?:حالة )?التوفر|(?:وضعیت )?موجودی|在庫(?:状態)?|库存(?:状态)?
    庫存(?:狀[態況])?|재고(?: ?(?:상태|현황|여부))?|tình trạng
    ketersediaan|สถานะ(?:สินค้า|สต[็๊]อก)?
""")
THIS_PRODUCT = any_words(r"""
    this (?:product|item)|diese[rs] (?:produkt|artikel)|ce produit|cet article
    este (?:produc?to|art[ií]culo|artigo|item)
    questo (?:prodotto|articolo)|dit (?:product|artikel)|ten produkt|tento produkt|denna produkt|dette produkt
    (?:этот|данный|цей) товар|bu ürün|この商品|[该此本]商品
""")
NOT_ABOUT_STOCK = any_words(r"""
    (?<!dispatched )(?<!shipped )once\b
    if\b|in.?stores?\b|pick.?up|collect|delivery|shipping|financ|payment|colou?rs|sizes|combination|option
    javascript|review|wenn\b|falls\b|filiale|markt\b|magasin|tienda|loja|negozio|winkel\b|sklep|prodejn|predajn
    магазин|image|video|price\b
""")


def stock_in(text: str) -> str | None:
    """schema.org's word for what a short lower-case text says."""
    state = _first_state(text)
    if state in ("PreOrder", "BackOrder"):
        if _COUNTED.search(text) or _first_state(_MAY_ALSO.sub("", text)) == "InStock":
            return "InStock"
        return _first_state(_NOT_LATER.sub("", text))
    is_nearly = state == "OutOfStock" and any(_OUT.match(text, one.end()) for one in _NEARLY.finditer(text))
    return "InStock" if is_nearly else state


def _first_state(text: str) -> str | None:
    return next((state for state, words in _STATES.items() if words.search(text)), None)
