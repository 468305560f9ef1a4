# Try it:  scripts/run
# Then, in another terminal:  build/duly list, build/duly runs, build/duly logs hello
jobs:
  hello:
    description: Greets at once, and then every ten seconds
    schedule: every 10s starting now
    command: echo "Hello from run $DULY_RUN_ID, due at $DULY_DUE_AT"

  disk-space:
    description: Notes the free space, on a schedule in words and one in cron's notation
    schedule: [weekdays at 08:00, "*/15 9-17 * * mon-fri"]
    command: [df, -h, .]
    timeout: 1m
    retry: {attempts: 3, delay: 30s}

  count-items:
    description: Works through 1,200 items in chunks, reporting how far it is
    schedule: every 5m starting now
    chunk: {size: 500, pause: 1s}
    command: |
      from=${DULY_CURSOR:-0}
      to=$((from + DULY_LIMIT < 1200 ? from + DULY_LIMIT : 1200))
      echo "items $((from + 1)) to $to"
      echo "progress=$to/1200" >> "$DULY_REPORT"
      echo "count.items=$((to - from))" >> "$DULY_REPORT"
      if [ "$to" -lt 1200 ]; then echo "cursor=$to" >> "$DULY_REPORT"; fi
