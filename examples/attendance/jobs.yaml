# The back office of a time-and-attendance system. To try it, put in your own two servers, then:
#
#   cat schema.sql sample.sql | sqlite3 office.db
#   mkdir out
#   duly secret set licence-client
#   duly apply jobs.yaml
#   duly run import-master-data --wait

defaults:
  timezone: Europe/Berlin
  dialect: quartz
  timeout: 30m

connections:
  office: office.db

jobs:
  # Master data. The lock keeps the steps apart, and in order, when one of them runs long.
  import-master-data:
    schedule: "0 0 1 * * ?"
    enabled: true
    locks: [master-data]
    import:
      connection: office
      from: in/people.csv
      table: hr_person
      mode: replace
      threshold: 20%
      columns: {number: Personnel no., name: Name, site: Site, role: Role,
                weekly_hours: Weekly hours, badge: Badge}

  consolidate-master-data:
    schedule: "0 15 1 * * ?"
    locks: [master-data]
    precondition:
      connection: office
      query: SELECT count(*) FROM hr_person
      message: Nothing has been imported, so everyone would count as having left
    sql:
      connection: office
      script: |
        INSERT INTO employee (number, name, site, role, weekly_hours, badge)
        SELECT number, name, site, role, weekly_hours, badge FROM hr_person WHERE true
        ON CONFLICT (number) DO UPDATE SET
            name = excluded.name, site = excluded.site, role = excluded.role,
            weekly_hours = excluded.weekly_hours, badge = excluded.badge, left_on = NULL;
        UPDATE employee SET left_on = date(:due_at)
        WHERE left_on IS NULL AND number NOT IN (SELECT number FROM hr_person);

  derive-master-data:
    schedule: "0 30 1 * * ?"
    locks: [master-data]
    sql:
      connection: office
      params: {working_days: 5}
      script: |
        DELETE FROM clearance;
        INSERT INTO clearance
        SELECT terminal.name, badge, round(weekly_hours * 60.0 / :working_days)
        FROM employee JOIN terminal USING (site) WHERE left_on IS NULL;

  distribute-master-data:
    schedule: "0 45 1 * * ?"
    locks: [master-data]
    export:
      connection: office
      query: SELECT terminal, badge, daily_minutes FROM clearance
      key: [terminal, badge]
      format: jsonl
      to: out/clearances.jsonl

  # Bookings
  fetch-bookings:
    schedule: "0 0/5 * * * ?"
    enabled: true
    timeout: 4m
    import:
      connection: office
      from: https://terminals.example.org/bookings.csv
      table: booking
      mode: add

  export-bookings:
    description: This month's and last month's, for payroll
    schedule: "0 0 5 ? * MON-FRI"
    export:
      connection: office
      query: |
        SELECT id, number AS employee, booked_at, direction FROM booking JOIN employee USING (badge)
        WHERE deleted_at IS NULL AND booked_at >= date(:due_at, 'start of month', '-1 month')
      key: id
      to: out/bookings.csv

  export-deleted-bookings:
    schedule: "0 10 5 ? * MON-FRI"
    precondition:
      connection: office
      query: SELECT count(*) FROM booking WHERE deleted_at > :last_success_at
      otherwise: skip
    export:
      connection: office
      query: SELECT id, deleted_at FROM booking WHERE deleted_at IS NOT NULL
      key: id
      to: out/deleted-bookings.csv

  archive-bookings:
    schedule: "0 0 3 L * ?"
    sql:
      connection: office
      params: {age: -13 months}
      script: |
        INSERT INTO booking_archive SELECT * FROM booking WHERE booked_at < date(:due_at, :age);
        DELETE FROM booking WHERE booked_at < date(:due_at, :age);

  # Checks. Each fails, and so tells its owner, with the rows that need attention.
  check-licence-use:
    schedule: "0 0 6 * * ?"
    sql:
      connection: office
      fail_if_rows: true
      query: |
        SELECT used, seats FROM licence, (SELECT count(*) AS used FROM employee WHERE left_on IS NULL)
        WHERE used > seats

  check-inactive-records:
    schedule: "0 5 6 ? * MON"
    sql:
      connection: office
      fail_if_rows: true
      params: {silence: -60 days}
      query: |
        SELECT number, name FROM employee
        WHERE left_on IS NULL AND joined_on < date(:due_at, :silence) AND NOT EXISTS (
            SELECT 1 FROM booking
            WHERE badge = employee.badge AND booked_at > date(:due_at, :silence))

  check-idle-sessions:
    schedule: "0 0/30 6-20 ? * MON-FRI"
    sql:
      connection: office
      fail_if_rows: true
      query: SELECT employee, seen_at FROM session WHERE seen_at < datetime(:due_at, '-8 hours')

  check-permissions:
    schedule: "0 10 6 * * ?"
    sql:
      connection: office
      fail_if_rows: true
      query: |
        SELECT employee, name AS permission FROM permission
        EXCEPT SELECT number, role_permission.name FROM employee JOIN role_permission USING (role)
               WHERE left_on IS NULL

  check-qualifications:
    schedule: "0 15 6 ? * 2#1"
    sql:
      connection: office
      fail_if_rows: true
      query: |
        SELECT number, role_qualification.name AS needs
        FROM employee JOIN role_qualification USING (role) WHERE left_on IS NULL
        EXCEPT SELECT employee, name FROM qualification WHERE valid_until > date(:due_at, '+60 days')

  check-data-protection:
    description: Records that have outlived their retention period
    schedule: "0 20 6 1W * ?"
    sql:
      connection: office
      fail_if_rows: true
      params: {retention: -6 years}
      script: |
        SELECT number, left_on FROM employee WHERE left_on < date(:due_at, :retention);
        SELECT count(*) AS archived_bookings, min(booked_at) AS oldest FROM booking_archive
        WHERE booked_at < date(:due_at, :retention) GROUP BY NULL;

  licence-heartbeat:
    schedule: "0 17 0/6 * * ?"
    timeout: 1m
    retry: {attempts: 4, delay: 5m}
    http:
      url: https://licence.example.org/heartbeat
      json: {product: attendance}
      auth:
        token_url: https://licence.example.org/token
        client_id: back-office
        client_secret: {secret: licence-client}

  backup:
    schedule: "0 30 23 * * ?"
    backup: {connection: office, to: backups, keep: 14}
