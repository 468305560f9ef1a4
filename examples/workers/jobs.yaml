# Jobs for analytics.py and Cleaner.java; docs/workers.md shows how to run them.
jobs:
  revenue:
    schedule: every hour
    handler: {name: recalculate-node, args: {project: sales, node: revenue}}
    as: {user: reports, password: {secret: analytics}}
    dry_run: true
    timeout: 10m
  monthly-close:
    schedule: monthly on the last day at 23:30
    handler: {name: recalculate-in-clone, args: {template: monthly-close, node: largest-sale}}
    as: {user: reports, password: {secret: analytics}}
    dry_run: true
    retry: {attempts: 3, delay: 1m}
  archive:
    schedule: every monday at 3:00
    handler: {name: run-script, args: {script: archive}}
    as: {user: reports, password: {secret: analytics}}
    dry_run: true
  old-reports:
    schedule: every day at 04:00
    handler: {name: remove-old-files, args: {days: 30, confirm_above: 3}}
    chunk: {size: 2}
    dry_run: true
