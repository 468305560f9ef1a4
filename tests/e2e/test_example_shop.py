"""examples/shop, as its first lines say to try it."""

import gzip
import json
import shutil
import sqlite3
from xml.etree import ElementTree

from harness import ROOT

G = "{http://base.google.com/ns/1.0}"


def test_the_shops_feeds_are_staggered_and_readable(duly):
    shop = shutil.copytree(ROOT / "examples/shop", duly.folder / "shop")
    (shop / "public").mkdir(exist_ok=True)
    database = sqlite3.connect(shop / "shop.db")
    database.executescript((shop / "shop.sql").read_text())
    database.close()
    duly("apply", shop / "feeds.yaml")
    feeds = ["merchant-feed", "price-list", "search-index", "stock-archive"]
    assert len({duly.jobs()[name]["next_due_at"] for name in feeds}) == 4
    assert [duly.run(name)["counts"]["rows"] for name in feeds] == [4, 3, 4, 5]

    mill, _, pan, tea = ElementTree.parse(shop / "public/merchant.xml").iter("item")
    assert [field.text for field in mill] == [
        "0042", "Salt & pepper mill", '<p>Beech, 12" tall</p>',
        "https://shop.example.org/product/0042", "24.90 EUR", "in_stock"]
    assert pan.findtext(G + "availability") == "out_of_stock"
    assert tea.findtext(G + "link").endswith("/TEA%2F250")
    assert (shop / "public/prices.csv").read_text("utf-8-sig").splitlines() == [
        "sku;name;price", "0042;Salt & pepper mill;24,90", "MUG-1;'=Equality= mug;12,00",
        'TEA/250;"Grüner Tee; 250 g";8,50']
    with gzip.open(shop / "public/search.jsonl.gz") as lines:
        assert [json.loads(line)["stock"] for line in lines] == [17, 9, 0, 4]
    archive, = shop.glob("archive/2*/stock-2*.csv")
    assert "OLD-7,80" in archive.read_text()
