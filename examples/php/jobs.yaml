# A feed that visits to a page write, with no service and no cron. To try it, in this folder:
#   sqlite3 shop.db <shop.sql
#   export DULY_STORE=$PWD/duly.db
#   duly apply jobs.yaml && duly config set app.interval 1s && duly config set tick.chunks 1
#   php -S 127.0.0.1:8000 -t public
# Then load http://127.0.0.1:8000/ a few times, and watch `duly runs`.
connections:
  shop: shop.db

jobs:
  product-feed:
    schedule: every 6h starting now
    chunk: {size: 1000}
    export:
      connection: shop
      query: SELECT sku, name, cents FROM product
      key: sku
      to: public/feed.csv
