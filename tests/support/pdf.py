"""Small PDFs, written by hand."""


def pdf_of(pages, title="", link="", *, locked=False, glyph=""):
    """Each page is a list of lines. One that opens with `/F` is written as it stands. No lines make a scan.

    `glyph` draws the letter "v" of the font `/G`, in units of the type's size.
    """
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    objects.append(f"<</Title({title})/CreationDate(D:20200304050607Z)>>")
    objects.append(f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>")
    kids, drawn = [], ""
    if glyph:
        objects.append(f"<</Length {len(glyph)}>>\nstream\n{glyph}\nendstream")
        drawn = "/G<</Type/Font/Subtype/Type3/FontMatrix[1 0 0 1 0 0]/FontBBox[0 -1 1 1]/CharProcs<</v 6 0 R>>"
        drawn += "/Encoding<</Differences[118/v]>>/FirstChar 118/LastChar 118/Widths[1]>>"
    for lines in pages:
        stream = (
            "BT /F 10 Tf 14 TL 40 780 Td "
            + " ".join(line if line.startswith("/F") else f"({line}) Tj T*" for line in lines)
            + " ET"
        )
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        links = f"/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI({link})>>>>]" if link else ""
        fonts = f"/Resources<</Font<</F 3 0 R{drawn}>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(objects)} 0 R{fonts}{links}>>")
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    body, places = "%PDF-1.4\n", ""
    for number, text in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    size, lock = len(objects) + 1, "/Encrypt 5 0 R/ID[<01><01>]" * locked
    trailer = f"trailer\n<</Size {size}/Root 1 0 R/Info 4 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{places}{trailer}".encode("latin-1")
