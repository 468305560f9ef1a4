-- Sample data for analytics.py. Each user's password is "sample-" and the user's name.
CREATE TABLE user (name TEXT PRIMARY KEY, role TEXT, salt TEXT, password_hash TEXT);
INSERT INTO user VALUES
    ('reports', 'analyst', '5be1c07a', '8347fd97a7674403cec8a12854f4289a8251fbd94ece297c24607fc37ba90403'),
    ('builder', 'developer', 'd94f2e36', 'd415cfb8c4bd71ba7263e87ec5955ecbd5acc45594499802d73180a49dd4a263');

CREATE TABLE sale (day TEXT, amount INTEGER);
INSERT INTO sale VALUES ('2025-11-03', 120), ('2026-06-15', 80), ('2026-12-01', 300);
CREATE TABLE archived_sale (day TEXT, amount INTEGER);

CREATE TABLE project (name TEXT PRIMARY KEY, is_template BOOLEAN);
INSERT INTO project VALUES ('sales', false), ('monthly-close', true);

CREATE TABLE node (project TEXT, name TEXT, query TEXT, value, PRIMARY KEY (project, name));
INSERT INTO node VALUES
    ('sales', 'revenue', 'SELECT sum(amount) FROM sale', NULL),
    ('monthly-close', 'largest-sale', 'SELECT max(amount) FROM sale', NULL);

CREATE TABLE script (name TEXT, step INTEGER, statement TEXT, PRIMARY KEY (name, step));
INSERT INTO script VALUES
    ('archive', 1, 'INSERT INTO archived_sale SELECT * FROM sale WHERE day < ''2026'''),
    ('archive', 2, 'DELETE FROM sale WHERE day < ''2026''');
