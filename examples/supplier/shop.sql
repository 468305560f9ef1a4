CREATE TABLE article (
    sku          VARCHAR(12) PRIMARY KEY,
    name         VARCHAR(80) NOT NULL,
    price        NUMERIC(8, 2) NOT NULL,
    stock        INTEGER NOT NULL,
    available_on DATE
);
