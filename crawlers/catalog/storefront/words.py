"""What shops write on their buttons and labels, in the languages of most of the web's shops."""

import re

from crawlers.catalog.storefront.phrases import any_label, any_words

BUY = any_words(r"""
    (?:go to|visit) (?:shop|store)$|(?:view|get|see) deal|zum shop|zum angebot|voir l.offre|bid now
    (?:put|place) (?:it )?in (?:my |your |the )?(?:cart|bag|basket)
    (?:get|find) tickets|add to \w+ (?:cart|bag|basket)|adicionar$|añadir$|agregar$|aggiungi$|lo quiero|do koša
    vložit do|beställ$|tilaa$|telli$|add (?:\w+ )?to (?:my |your |shopping )*(?:cart|bag|basket|trolley|order)|buy\b
    order now|purchase\b|place bid|book now|in den (?:waren|einkaufs)|zum warenkorb hinzu|in die tasche
    (?:jetzt |sofort.?)?kaufen|jetzt bestellen|ajouter au (?:panier|sac)|j.ach[eè]te|acheter|commander\b
    (?:añadir|agregar|añade) (?:al?|a la|a mi) (?:carr|cesta|bolsa)|comprar?\b
    adicionar (?:ao|à|no) (?:carrinho|cesto|sacola)|(?:aggiungi|metti) (?:al|nel) carrello|acquista
    in (?:de |het |mijn )?winkel(?:wagen|mand)|aan (?:de )?winkel(?:wagen|mand)|bestel(?:len)?\b|koop\b|kopen\b
    do koszyka|kup(?: teraz|uję)?\b|do košík[ua]|koupit|kúpiť|kosárba|megveszem|adaug[aă] [iî]n co[sșş]|cump[aă]r[aă]
    l[aä]gg (?:till )?i (?:varu|kund)|köp\b|l[æe]gg? i (?:indkøbs|handle)?(?:kurv|vogn)|tilføj til kurv|køb\b|kjøp\b
    lisää (?:ostos)?koriin|osta\b|lisa (?:ostu)?korvi|į krepšelį|pirkti?\b|(?:pievienot|ielikt) groz
    [uv] (?:košaric|korp)|kupi\b|в корзину|купить|заказать|[ву] кошик|до кошика|купити|купи\b|в количка|в кошница
    поръчай|στο καλάθι|αγορά\b|sepete ekle|(?:hemen|satın) al\b|הוס(?:ף|פה|יפי) ל(?:סל|עגלה)|קנה|קנו
    [أا]ضف.{0,7}(?:سل[ةه]|عرب[ةه]|حقيب)|إضافة.{0,7}سلة|اشتر|افزودن به سبد|カートに(?:入れる|追加)
    かごに(?:入れる|追加)|購入(?:する|手続)|加入购物|加入購物|(?:立即|立刻|馬上|马上|直接|我要)(?:购买|購買|搶購|抢购)
    放入購物車|장바구니 ?담기|구매하기|바로 ?구매|thêm vào giỏ|mua ngay|(?:tambah|masukkan) (?:ke )?keranjang|beli\b
    ใส่(?:ตะกร้า|รถเข็น)|ซื้อ
""")
CONTACT = any_words(r"""
    (?:show|view|reveal) (?:phone|number)|(?:send|write) (?:a )?message to|ver tel[eé]fono|voir le numéro|zadzwoń
    написать$|(?:contact|chat with|message|call|email) (?:the )?(?:seller|dealer|advertiser)|make (?:an )?offer|reply$
    nachricht schreiben|contacter le vendeur|contactar|contatta il venditore|написать продавцу|показать телефон
""")
"""What takes the place of a cart in a classified advertisement."""
CONTACT_VERB = any_words(r"""
    (?:anbieter |verkäufer )?kontaktieren|nachricht senden|contacter|envoyer un message|contatta|enviar mensa(?:je|gem)
    send (?:a )?message|message|stuur (?:een )?bericht|wyślij wiadomość|napisz|позвонить|mesaj gönder
""")
"""The same on a button. As a link, these may lead to any site's contact page."""
BID = re.compile(r"(?:current|highest|winning|leading) bid|(?:aktuelles |höchst)gebot|enchère actuelle|^\d+ bids?\b")
DELIVERED = any_words(r"""
    (?:dispatched|despatched|ships|delivered|delivery|arrives|get it) (?:with)?(?:in \d|by |tomorrow|today)
    order (?:within|by \d)|lieferzeit|lieferung (?:in|bis)|(?:livrée?|expédiée?|livraison) (?:sous|en \d|dès)
    (?:entrega|envío|recíbelo) en \d|(?:consegna|spedito) (?:in \d|entro)|morgen in huis|levertijd|wysyłka w
    leveranstid|leveringstid|toimitusaika|お届け予定|発送予定
""")

SKU = any_label(r"""
    (?:product |item |store )?sku(?:\(s\)| (?:number|no|id|code))?|(?:our|shop|store|quick) (?:code|ref)|asin
    internet #|art[ií]culo n[°ºo]
    n[°ºo]\.? de (?:produit|ref)|артикул товара|номер (?:товара|объявления|артикула)
    id (?:товара|produktu|ogłoszenia|produit|do produto|del producto)|anzeigen-id|produkt-?(?:id|code|kod)|bestelcode
    productcode|číslo (?:produktu|zboží|výrobku)|[iİ]lan no|품번|品号|商品型號
    (?:item|product|article|art|stock|style|catalog(?:ue)?|cat)\.? ?(?:code|number|no|nr|id|ref|#)
    anzeigen?[- ]?(?:nr|nummer)|inserat[- ]?(?:id|nr|nummer)|advertentienummer|n[°ºo]\.? (?:de l.|d.)annonce
    (?:ad|advert|post|listing|lot|web) ?(?:code|number|no|id|#)|order code|ref(?:erence)?(?: (?:number|no|code))?
    art(?:ikel)?\.?[- ]*(?:nr|nummer|code)|(?:bestell|produkt|product|vare)[- ]?(?:nr|nummer)
    r[ée]f(?:[ée]rence)?\.?(?: (?:produit|article))?|ugs|code (?:produit|article)|n[°ºo]\.? d.article|numéro d.article
    refer[eê]ncia|c[oó]d(?:igo|ice)?\.?(?: d[eo]l?)?(?: (?:produ[ck]?to|art[ií]culo|prodotto|articolo|produs|art))?
    riferimento|n[úu]mero de art[ií]culo|k[oó]d (?:produktu|towaru|zboží|tovaru|výrobku)
    n(?:r|umer)\.? (?:ref(?:erencyjny)?|katalogowy|produktu|artykułu)|indeks|symbol
    (?:katalogové|objednací|obj\.) číslo|cikkszám|termékkód|tuote(?:numero|koodi|nro)|tootekood
    (?:prekės|preces|produkta) koda?s|šifra(?: (?:proizvoda|artikla|izdelka))?|артикул|арт
    код(?: (?:товар[ау]|продукта|на продукта))?|(?:кат\.|каталожен) (?:номер|№)|κωδικός(?: προϊόντος)?
    (?:ürün|stok) kodu|מק["״']?ט|קוד (?:מוצר|פריט)|(?:رمز|رقم|كود) المنتج|(?:کد|شناسه) (?:کالا|محصول)
    商品(?:番号|コード|编号|編號|货号|貨號)|品番|货号|貨號|상품 ?(?:코드|번호)|mã (?:sản phẩm|sp|hàng)|kode produk
    รหัสสินค้า
""")
WEAK_SKU = any_label(
    r"upc|style|(?:item )?model(?: (?:number|no))?|nr|modell?o?|modèle|модель|code|kód|kod|id|item|型番"
)
"""Labels of a shop's own code where it has no other."""
GTIN = any_label(
    r"(?:gtin|ean|upc|isbn|jan)(?:[- ]?(?:8|10|12|13|14|code)(?!\d))?|bar ?code|código de barras|штрих-?код"
)
MPN = any_label(r"""
    mpn|(?:manufacturer|mfr|mfg)(?:'s)?\.? ?(?:part )?(?:number|no|code|#)|part (?:number|no|#)
    hersteller[- ]?(?:artikel)?(?:nummer|nr)|réf(?:érence)?\.? (?:fabricant|constructeur)|kod producenta
    codice produttore|(?:код|артикул) производителя
""")
BRAND = any_label("brand|manufacturer|marke|hersteller|marque|marca|merk|marka|producent|značka|бренд|производитель")
SIZE = any_words("size|größe|groesse|taille|talla|tamanho|taglia|maat|rozmiar|velikost|storlek|размер|beden|サイズ")
COLOR = any_words("colou?r|farbe|couleur|cor\\b|kleur|kolor|barva|färg|цвет|renk|カラー")
CHOOSE = any_words(
    r"\W*(?:choose|select|pick|please|bitte|wählen|choisi|sélection|selecci|elige|scegli|kies|wybierz|выбер)|--"
)

FORMER = re.compile(
    any_words(r"""
        was|before|rrp|msrp|srp|mrp|m\.r\.p|list price|retail(?: price)?|original(?: price)?(?: was)?|old price
        compare(?: at)?|statt|uvp|vorher|bisher|avant|au lieu de|prix (?:conseillé|initial)|antes|pvpr?|prima|listino
        adviesprijs|původní cena|(?:pôvodná|stara) cena|старая цена|原價|原价|定価|정가
    """).pattern
    + r"\W*$"
)
USUAL = re.compile(r"(?:regular|normal(?:er)?|reg\.?|habituel|usual) ?(?:price|preis)?\W*$|precio habitual|通常価格")
"""Labels that a price has whether or not a sale has replaced it."""
PRICE_LABEL = any_words(r"""
    price|now\b|only\b|preis|prix|precio|preço|por\b|prezzo|prijs|cena|pris|hinta|hind\b|ár\b|pre[tț]|цена|ціна|τιμή
    fiyat|מחיר|السعر|قیمت|価格|价格|售價|特價|판매가|giá|harga|ราคา
""")
OTHER_AMOUNT_BEFORE = any_words(r"""
    sav(?:e|ings?)\b|discount|or more|buy \d|shipping|delivery|postage|orders? (?:over|above|of)|spend|(?:sub)?total
    tax:|ex\.? tax|deposit|coupon|payments? of|install?ments?|as low as.*mo|\d+ ?x\b|spar(?:en|st)\b|ersparnis|versand
    grundpreis|économi|livraison|dont\b|éco.?part|ahorr|env[ií]o|cuotas|econom|frete|portes|parcelas|risparmi
    spedizione|bespaar|verzend|oszczędz|dostaw|wysyłk|rat[ay]\b|ušetř|ušetr|doprav|splátk|frakt|скидка|экономия|выгода
    доставк|kargo|taksit|משלוח|送料|运费|運費|배송비|lowest price|najniższa|niedrigster
""")
_PER = r"\W{0,3}?(?:/|per |a |pro |par |al |por |za )\s?"
INSTALMENT = any_words(r"""
    (?:or|oder|ou|o|of|lub|или)\W*(?:from|ab|dès|desde|just|only)?\W*$|as low as|apr\b|interest|financ|finanz|credit
    crédit|kredit|pay (?:over|later|in)|klarna|affirm|afterpay|install?ments?|raten?\b|zins|рассроч|кредит
    (?:for|over|für|sur|pendant|durante|en|x) ?\d+ ?(?:mo|mes|w(?:ee)?k)
""")
"""What tells a part payment from a subscription's price."""
OTHER_AMOUNT_AFTER = re.compile(
    r"\W{0,3}(?:off\b|discount|cashback|(?:shipping|delivery|postage"
    r"|versand)\b(?! (?:in[ck]l|free|is\b))|rabatt|korting"
    r"|de (?:descuento|réduction|remise)|gespart|or more|and (?:over|up))"
)
PER_UNIT = re.compile(rf"(?:\*\s?)?{_PER}(?:1 ?)?(?:kg|kilo|100|l\b|lit|oz|lb|кг)")
WITHOUT_TAX = any_words(
    r"ex(?:cl?)?(?:uding)?\.? ?(?:vat|tax|gst|btw)|ht\b|netto|bez (?:dph|vat)|sin iva|\+ ?(?:iva|vat)|税抜"
)
SUGGESTIONS = any_words(r"""
    (?:related|similar|recommended|other|more|featured) (?:products|items|ads)|you (?:may|might) (?:also )?like
    recently viewed|customers (?:who|also)|frequently bought|ähnliche (?:produkte|artikel)|kunden kauften
    zuletzt angesehen|produits similaires|vous aimerez|productos (?:relacionados|similares)
    produtos (?:relacionados|similares)|prodotti (?:correlati|simili)|gerelateerde|podobne produkty|похожие товары
    с этим товаром|関連商品
""")
