PRAGMA journal_mode = WAL;

-- What the personnel system last sent.
CREATE TABLE hr_person (
    number TEXT PRIMARY KEY, name TEXT NOT NULL, site TEXT NOT NULL, role TEXT NOT NULL,
    weekly_hours DECIMAL(4, 2) NOT NULL, badge TEXT NOT NULL
);

CREATE TABLE employee (
    number TEXT PRIMARY KEY, name TEXT NOT NULL, site TEXT NOT NULL, role TEXT NOT NULL,
    weekly_hours DECIMAL(4, 2) NOT NULL, badge TEXT NOT NULL,
    joined_on DATE NOT NULL DEFAULT CURRENT_DATE, left_on DATE
);
CREATE TABLE terminal (name TEXT PRIMARY KEY, site TEXT NOT NULL);

-- Derived: who may book where, and for how long a day.
CREATE TABLE clearance (
    terminal TEXT NOT NULL, badge TEXT NOT NULL, daily_minutes INTEGER NOT NULL,
    PRIMARY KEY (terminal, badge)
);

-- Times are in UTC. A booking that is struck out stays, with deleted_at.
CREATE TABLE booking (
    id INTEGER PRIMARY KEY, terminal TEXT NOT NULL, badge TEXT NOT NULL,
    booked_at DATETIME NOT NULL, direction TEXT NOT NULL CHECK (direction IN ('in', 'out')),
    deleted_at DATETIME
);
CREATE INDEX booking_by_badge ON booking (badge, booked_at);
CREATE TABLE booking_archive AS SELECT * FROM booking;

CREATE TABLE licence (seats INTEGER NOT NULL);
CREATE TABLE session (id INTEGER PRIMARY KEY, employee TEXT NOT NULL, seen_at DATETIME NOT NULL);
CREATE TABLE permission (employee TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE role_permission (role TEXT NOT NULL, name TEXT NOT NULL);
CREATE TABLE qualification (employee TEXT NOT NULL, name TEXT NOT NULL, valid_until DATE NOT NULL);
CREATE TABLE role_qualification (role TEXT NOT NULL, name TEXT NOT NULL);
