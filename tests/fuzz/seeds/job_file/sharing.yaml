defaults: &base {timezone: UTC, retry: {attempts: 3, delay: 1m}}
calendars: {holidays: [2027-12-24..2027-12-26]}
groups: {heavy: 2}
jobs:
  first: &first
    <<: *base
    schedule: ["30 2 * * *", every 2h]
    except: [holidays, "17:00-22:00"]
    start: 2027-03-01 09:00
    jitter: 5m
    env: {A: !!str 1, B: 'it''s'}
    command: |
      echo one
      echo ${app.two}
  second: {<<: [*first], command: [ls, -l], group: heavy}
