"""Names, keywords, pages, ranks and variables."""

import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.dblp import pages
from crawlers.dblp.names import read_pids
from crawlers.dblp.ranks import Ranks
from crawlers.dblp.records import Moved, Record, Signature, Volume, title_hash
from crawlers.dblp.selection import Selection
from crawlers.dblp.variables import Freshness, download_settings
from crawlers.dblp.venue_names import read_venues
from crawlers.dblp.venues import Venues
from crawlers.errors import InputError, Unusable
from crawlers.spiders.dblp.arguments import DblpArguments
from tests.dblp.driver import RANKS
from tests.support.shared import shared


def record(title="T", year=2020, volume=None, journal=None):
    return Record("k", title, year, journal, volume, None, None, [Signature("0/1", "Author 1")])


@pytest.mark.parametrize(
    "text",
    [
        "h/Author1-2",
        "pid/h/Author1-2",
        "homepages/h/Author1-2",
        "h/Author1-2.html",
        "https://dblp.example/pid/h/Author1-2",
        "dblp.example/pid/h/Author1-2.html?view=by-year#top",
    ],
)
def test_pids(text):
    assert read_pids([text]) == ["h/Author1-2"]


@pytest.mark.parametrize("text", ["Author", "../x", "a/..", "a/b>c", "a/b/c", "https://dblp.example/pers/hd/a/A:B"])
def test_what_is_no_pid(text):
    with pytest.raises(InputError, match="not a dblp person id"):
        read_pids([text])


def test_venues():
    spellings = ["db/conf/mm", "conf/mm", "/conf/mm/", "https://dblp.example/db/conf/mm/index.html", "streams/conf/mm"]
    assert read_venues([*spellings, "ccf-a", "CCF_A"]) == ["db/conf/mm", "CCF_A"]
    for text in ("m m?x", "db/conf/../../x", 'db/conf/a"b'):
        with pytest.raises(InputError, match="not a dblp venue"):
            read_venues([text])


@pytest.mark.parametrize(
    ("rules", "title", "matches"),
    [
        (["super resolution"], "Image Super-Resolution.", True),
        (["super-resolution"], "Resolution that is super", True),
        (["super resolution"], "Super Mario", False),
        (["video"], "Videos", False),
        (["map", "360"], "A 360° View", True),
        (["Bézier"], "BE\u0301ZIER curves", True),
        ([], "Anything", True),
    ],
)
def test_keywords(rules, title, matches):
    assert Selection(rules).matches(record(title)) is matches


def test_year_is_inclusive_and_a_rule_needs_a_word():
    assert [Selection(year=2019).matches(record(year=year)) for year in (2018, 2019, None)] == [False, True, False]
    with pytest.raises(InputError, match="no letter or digit"):
        Selection(["++"])


def test_title_hash():
    assert [title_hash(title) for title in ("Bézier 3D, 图.", "Αβ γ")] == ["bzier3d图", "αβγ"]


@pytest.mark.parametrize(
    ("volume", "journal", "rank"),
    [
        ("conf/ccs/ccs2020", "CCS", "A"),
        ("conf/ccs/asiaccs2020", "AsiaCCS", "C"),
        ("conf/ccs/aisec2020", "AISec@CCS", "N"),
        ("conf/cvpr/cvprw2020", "CVPR Workshops", "N"),
        ("conf/eccv/eccv2020-12", "ECCV (12)", "B"),
        ("conf/icde/icde2019w", "ICDE", "N"),
        ("conf/wise/wise2002-2", "WISE Workshops", "N"),
        ("conf/nips/nips2017", "NIPS", "A"),
        ("conf/nips/neurips2023", "NeurIPS", "A"),
        ("conf/uss/uss2020", "USENIX Security Symposium", "A"),
        ("conf/uss/hotsec2012", "HotSec", "C"),
        ("conf/si3d/si3d2020", "I3D", "B"),
        ("journals/pvldb/pvldb13", "Proc. VLDB Endow.", "A"),
        ("journals/tweb/tweb9", "ACM Trans. Web", "B"),
        ("journals/corr/corr2101", "CoRR", "N"),
    ],
)
def test_ranks_go_by_volume(volume, journal, rank):
    assert RANKS.of(record(volume=f"db/{volume}", journal=journal)) == rank


@pytest.mark.parametrize(
    "text",
    [
        "A*,db/conf/x\nB,db/journals/y\n",
        "\ufeffMy list\r\n\r\nName;Venue;Rank\r\nC;conf/x;a*\r\n;;\r\nA;https://dblp.example/db/journals/y/;B\r\n",
        "db/conf/x A*\ndb/journals/y  B",
        "db/conf/x\xa0A*\ndb/journals/y\u202fB",
        "venue,rank\ndb/conf/x,CCF\xa0A*\ndb/journals/y,B",
        'rank\tname\tvenue\n"A*"\t"X, the first"\t/conf/x\nCCF B\tY\t/journals/y',
    ],
)
def test_a_users_ranks(tmp_path, text):
    (tmp_path / "ranks.csv").write_text(text)
    ranks = Ranks.load(tmp_path / "ranks.csv")
    volumes = ("db/conf/x/x2020", "db/journals/y/y3", "db/conf/mm/mm2020")
    assert [ranks.of(record(volume=volume)) for volume in volumes] == ["A*", "B", "N"]


@pytest.mark.parametrize(("text", "message"), [("A,MM", "ranks no venue"), ("A,B,db/conf/x", "line 1: cannot tell")])
def test_unclear_ranks(tmp_path, text, message):
    (tmp_path / "ranks.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        Ranks.load(tmp_path / "ranks.csv")


def test_a_renamed_venue_keeps_its_volumes():
    years = {"x2010": 2010, "x2018": 2018, "ws2018": 2018, "new2020-1": 2020, "new2020w": 2020}
    listed = [Volume(f"db/conf/x/{name}", year) for name, year in years.items()] + [Volume("db/conf/y/y2021", 2021)]
    chosen = Venues(["db/conf/x"], RANKS, 2015).choose("db/conf/x", listed)
    assert [volume.key for volume in chosen] == ["db/conf/x/x2018", "db/conf/x/new2020-1"]


def test_years_in_a_journals_index():
    page = b"""<bht><ul>
    <li><ref href="db/journals/y/y48.html">Volume 48: 2026</ref></li>
    <li><ref href="db/journals/y/y30.html">Volume 30, 2018/19</ref></li>
    <li><ref href="db/journals/y/y29.html">Volume 29: 2016-2017</ref></li>
    <li>2015: Volumes <ref href="db/journals/y/y1999.html">1999</ref>,
    <ref href="db/journals/y/y2020.html">2020</ref></li>
    <li><ref href="db/journals/y/y2001.html">Volume 2001</ref></li>
    <li><ref href="db/journals/z/index.html">Another</ref> <ref href="db/../../x/y.html">1</ref></li></ul></bht>"""
    found = {volume.key.rpartition("/")[2]: volume.year for volume in pages.read_index(page)}
    assert found == {"y48": 2026, "y30": 2019, "y29": 2017, "y1999": 2015, "y2020": 2015, "y2001": None}


def test_odd_pages(tmp_path):
    moved = b"<dblpperson><person><crossref>homepages/0/2</crossref></person></dblpperson>"
    assert pages.read_person(moved) == Moved("0/2")
    (tmp_path / "secret").write_text("secret")
    page = f"""<!DOCTYPE d [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]><dblpperson pid="0/1" name="A">
    <person/><r><article key="k"><author pid="../../x">B</author><title>T&x;</title></article></r></dblpperson>"""
    (only,) = pages.read_person(page.encode()).records
    assert "secret" not in only.title
    assert (only.year, only.authors) == (None, [Signature(None, "B")])
    for bad in (b"", b"<html><p>Not found</p></html>", b"<dblpperson>" + b"<i>" * 5000):
        with pytest.raises(Unusable, match="not dblp's XML"):
            pages.read_person(bad)


@given(st.data())
def test_a_damaged_page_is_read_or_refused(pages_folder, data):
    page = (pages_folder / "pid/0/2.xml").read_bytes()
    start = data.draw(st.integers(0, len(page)))
    damaged = page[:start] + data.draw(st.binary(max_size=3)) + page[start + data.draw(st.integers(0, 40)) :]
    with suppress(Unusable):
        assert all(each.key and Record.from_plain(each.plain()) == each for each in pages.read_person(damaged).records)


def test_real_pages():
    volume = pages.read_volume(shared("dblp/db/conf/icml/icml2023.xml").read_bytes())
    assert [(len(each.authors), RANKS.of(each)) for each in volume[:2]] == [(0, "A"), (6, "A")]
    profile = pages.read_person(shared("dblp/2025/pid/h/YingHe1.xml").read_bytes())
    assert (profile.name, profile.disambiguation) == ("Ying He 0001", False)
    assert all("h/YingHe1" in each.pids for each in profile.records)
    assert pages.read_person(shared("dblp/pid/29/4549.xml").read_bytes()).disambiguation


def test_the_old_tools_variables(monkeypatch):
    monkeypatch.setenv("DBLP_CRAWLER_MAX_CACHE_DAYS_PERSON", "-1")
    monkeypatch.setenv("HTTP_TIMEOUT", "2.5")
    fresh = Freshness.from_settings({"DBLP_CRAWLER_MAX_CACHE_DAYS_JOURNAL_LIST": 0})
    assert (fresh.person, fresh.index, fresh.volume(2001), fresh.volume(9999)) == (math.inf, 0, math.inf, 0)
    assert Freshness.from_settings({"DBLP_CRAWLER_MAX_CACHE_DAYS_JOURNAL": "2"}).volume(2001) == 2 * 86400
    assert download_settings({"HTTP_CONCORRENT": "3"}) == {
        "DOWNLOAD_TIMEOUT": 2.5,
        "CONCURRENT_REQUESTS": 3,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 3,
    }
    with pytest.raises(InputError, match="HTTP_CONCORRENT must be a whole number"):
        download_settings({"HTTP_CONCORRENT": "many"})


def test_defaults():
    plain = DblpArguments.read({"pid": "0/1, 0/2"})
    assert (plain.pid, plain.depth, plain.source) == (["0/1", "0/2"], 1, "sparql")
    assert plain.source_url == "https://sparql.dblp.org/sparql"
    assert DblpArguments.read({"pid": "0/1", "keywords": "map"}).depth is None


@pytest.mark.parametrize(
    ("given_arguments", "message"),
    [
        ({}, "say where to start"),
        ({"pid": "0/1", "source": "dump"}, "needs -a source_url"),
        ({"pid": "0/1", "source_url": "save"}, "add -a source=dump or pages"),
        ({"pid": "0/1", "source_url": "https://files.example/dblp.xml.gz"}, "add -a source=dump$"),
        ({"journal": "ECCV 2020"}, "give 'ECCV', with -a year=2020 -a end_year=2020"),
        ({"pid": "0/1", "year": "19"}, "year=19"),
    ],
)
def test_mistaken_arguments(given_arguments, message):
    with pytest.raises(InputError, match=message):
        DblpArguments.read(given_arguments)


def test_no_break_spaces_in_venues():
    for journal in ("ACM\xa0MM, CCF\xa0A", ["ACM\xa0MM", "CCF\xa0A"]):
        assert DblpArguments.read({"journal": journal}).journal == ["db/conf/mm", "CCF_A"]


@pytest.mark.parametrize("venue", ["db/cnof/mm", "db/journal/tog", "https://dblp.org/db/conf/", "db\\conf\\mm"])
def test_a_mistyped_venue_is_not_dropped_from_the_ranks(tmp_path, venue):
    (tmp_path / "ranks.csv").write_text(f"A,db/conf/eccv\nB,{venue}\n")
    with pytest.raises(InputError, match=r"line 2: .* is not a dblp venue"):
        Ranks.load(tmp_path / "ranks.csv")
