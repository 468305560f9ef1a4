CREATE TABLE product (sku integer PRIMARY KEY, name text NOT NULL, cents integer NOT NULL);
WITH RECURSIVE number (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 2500)
INSERT INTO product SELECT n, 'Product ' || n, 100 + n % 900 FROM number;
