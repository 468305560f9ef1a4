# Mail to customers, and a report for the office. To try it:
#
#   sqlite3 customers.db < mail.sql
#   duly apply mail.yaml
#   duly run reminders --dry-run --wait
#
# A real run needs `duly config set mail.url smtp://...`, or a sendmail on this host.
connections:
  customers: {url: customers.db}

jobs:
  reminders:
    description: Reminds each customer of an invoice that is unpaid
    schedule: mon at 09:00
    enabled: false
    mail:
      connection: customers
      query: SELECT number, name, email, amount FROM invoice WHERE paid = 0
      key: number
      from: Accounts <accounts@example.org>
      to: "{name} <{email}>"
      subject: Invoice {number} is still open
      body: |
        Dear {name},

        As of {date}, we have not received the {amount} EUR of invoice {number}.
      rate: 5/s
    retry: {attempts: 5, delay: 5m}

  open-invoices:
    description: Sends the office a table of what is unpaid
    schedule: weekdays at 07:00
    enabled: false
    mail:
      connection: customers
      query: SELECT number, name, amount FROM invoice WHERE paid = 0 ORDER BY number
      attach: open-invoices-{date}.csv
      to: office@example.org
      subject: "{rows} open invoices"
      body: The list is attached.
