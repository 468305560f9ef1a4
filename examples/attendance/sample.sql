INSERT INTO licence VALUES (5);
INSERT INTO terminal VALUES ('gate', 'Works'), ('dock', 'Works'), ('lobby', 'Office');
INSERT INTO employee VALUES
    ('0001', 'Sample Driver', 'Works', 'driver', 40, '00417', date('now', '-3 years'), NULL),
    ('0002', 'Sample Clerk', 'Office', 'payroll', 30, '00522', date('now', '-3 years'), NULL),
    ('0003', 'Sample Leaver', 'Works', 'packer', 40, '00630', date('now', '-3 years'), NULL);
INSERT INTO booking VALUES
    (1, 'gate', '00417', datetime('now', '-2 years'), 'in', NULL),
    (2, 'gate', '00417', datetime('now', '-1 day'), 'in', NULL),
    (3, 'lobby', '00522', datetime('now', '-1 day'), 'in', NULL),
    (4, 'lobby', '00522', datetime('now', '-1 day'), 'in', datetime('now', '-1 hour'));
INSERT INTO session VALUES (1, '0002', datetime('now'));
INSERT INTO role_permission VALUES ('payroll', 'edit bookings');
INSERT INTO permission VALUES ('0002', 'edit bookings');
INSERT INTO role_qualification VALUES ('driver', 'forklift');
INSERT INTO qualification VALUES ('0001', 'forklift', date('now', '+1 year'));
