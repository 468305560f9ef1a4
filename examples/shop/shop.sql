CREATE TABLE product (
    sku text PRIMARY KEY,
    name text NOT NULL,
    description text,
    cents integer NOT NULL,
    stock integer NOT NULL,
    is_listed integer NOT NULL
);
INSERT INTO product VALUES
    ('0042', 'Salt & pepper mill', '<p>Beech, 12" tall</p>', 2490, 17, 1),
    ('TEA/250', 'Grüner Tee; 250 g', NULL, 850, 4, 1),
    ('MUG-1', '=Equality= mug', 'Holds 0.3 l', 1200, 9, 1),
    ('PAN-28', 'Frying pan', 'Cast iron', 5900, 0, 1),
    ('OLD-7', 'Last year''s calendar', NULL, 100, 80, 0);
