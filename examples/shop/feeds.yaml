# A shop's feeds. To try it, in this folder:
#   sqlite3 shop.db <shop.sql && mkdir -p public
#   duly apply feeds.yaml && duly run merchant-feed --wait
defaults:
  timezone: Europe/Berlin
  retry: {attempts: 3, delay: 5m}
  expect: 26h

connections:
  shop: shop.db    # or {url: "mysql://feeds@localhost/shop", password: {secret: shop-db}}

# The feeds start 20 minutes apart; if one overruns, the next waits for its slot.
groups:
  data: {slots: 1}

formats:
  merchant:
    escape: xml
    header: |
      <?xml version="1.0" encoding="UTF-8"?>
      <rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">
      <channel>
      <title>Example Shop</title>
      <link>https://shop.example.org/</link>
      <description>Products on {date}</description>
    row: |
      <item>
        <g:id>{sku}</g:id>
        <g:title>{name}</g:title>
        <g:description><![CDATA[{description}]]></g:description>
        <g:link>https://shop.example.org/product/{sku|url}</g:link>
        <g:price>{price} EUR</g:price>
        <g:availability>{availability}</g:availability>
      </item>
    footer: |
      </channel>
      </rss>

jobs:
  merchant-feed:
    schedule: every day at 03:00
    export:
      connection: shop
      query: |
        SELECT sku, name, description, printf('%.2f', cents / 100.0) AS price,
               CASE WHEN stock > 0 THEN 'in_stock' ELSE 'out_of_stock' END AS availability
        FROM product WHERE is_listed
      key: sku
      format: merchant
      to: public/merchant.xml

  price-list:
    description: For resellers, who open it in a German spreadsheet
    schedule: every day at 03:20
    export:
      connection: shop
      query: |
        SELECT sku, name, replace(printf('%.2f', cents / 100.0), '.', ',') AS price
        FROM product WHERE is_listed AND stock >= :least_stock
      params: {least_stock: 1}
      key: sku
      to: public/prices.csv
      delimiter: ";"
      bom: true

  search-index:
    schedule: every day at 03:40
    export:
      connection: shop
      query: SELECT sku, name, description, stock FROM product WHERE is_listed
      key: sku
      to: public/search.jsonl.gz

  stock-archive:
    description: One file a day, in a folder for each year
    schedule: every day at 04:00
    export:
      connection: shop
      query: SELECT sku, stock FROM product
      key: sku
      to: archive/{year}/stock-{date}.csv
