// graphile-worker's crontab, with a local queue of 500 and batched results.
// Usage: with_graphile.mjs URL burst|idle COUNT
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, parseCronItems, run } from "graphile-worker";
import pg from "pg";

const [connectionString, mode, count] = process.argv.slice(2);
const MINUTE_MS = 60_000;
const WORKERS = 24;

// Its schedules have no seconds, and it needs a few to start.
const leadMs = mode === "burst" ? 6000 : 12 * 60 * MINUTE_MS;
const due = new Date(Math.ceil((Date.now() + leadMs) / MINUTE_MS) * MINUTE_MS);
const match = `${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
const allCalled = {};
allCalled.promise = new Promise((resolve) => (allCalled.resolve = resolve));
let outstanding = Number(count);

const runner = await run({
  parsedCronItems: parseCronItems(
    Array.from({ length: outstanding }, (_, n) => ({ task: "nothing", match, identifier: `job${n}` })),
  ),
  taskList: { nothing: () => void (--outstanding || allCalled.resolve()) },
  logger: new Logger(() => (level, message) => level === "error" && console.error(message)),
  preset: {
    worker: {
      connectionString,
      concurrentJobs: WORKERS,
      maxPoolSize: WORKERS + 2,
      localQueue: { size: 500 },
      completeJobBatchDelay: 0,
      failJobBatchDelay: 0,
    },
  },
});

if (mode === "idle") {
  console.log("ready");
} else {
  const store = new pg.Client(connectionString);
  await store.connect();
  await allCalled.promise;
  while ((await store.query("SELECT FROM graphile_worker._private_jobs LIMIT 1")).rowCount)
    await sleep(2);
  console.log((Date.now() - due) / 1000);
  await store.end();
  await runner.stop();
}
