# A supplier's price list replaces the shop's copy every working day, but never empties it unasked.
#
#   sqlite3 shop.db <shop.sql
#   duly apply jobs.yaml
#   duly run price-list --dry-run --wait    # the counts and the bad rows; changes nothing
#   duly run price-list --wait
#   duly enable price-list                  # an import's schedule starts off
connections:
  shop: shop.db
jobs:
  price-list:
    description: The supplier's articles, prices and stock
    schedule: weekdays at 06:00
    timezone: Europe/Berlin
    import:
      connection: shop
      from: preisliste.csv
      table: article
      key: sku
      columns:
        sku: Artikelnummer
        name: Bezeichnung
        price: Preis
        stock: Bestand
        available_on: Lieferbar ab
      decimal: comma
      mode: replace
      threshold: 20%
    timeout: 15m
    retry: {attempts: 3, delay: 5m}
