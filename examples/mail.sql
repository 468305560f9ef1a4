CREATE TABLE invoice (number INTEGER PRIMARY KEY, name TEXT, email TEXT, amount TEXT, paid INTEGER);
INSERT INTO invoice VALUES
  (1001, 'Café Zoë', 'zoe@example.org', '120.50', 0),
  (1002, 'North Books', 'books@example.org', '75.00', 1),
  (1003, 'Mill, Forge & Co.', 'mill@example.org', '310.00', 0);
