// Prints the time at which each of COUNT calls of an every-second job starts.
// Usage: with_croner.mjs COUNT
import { Cron } from "croner";

const starts = [];
new Cron("* * * * * *", { maxRuns: Number(process.argv[2]) }, () => {
  starts.push((performance.timeOrigin + performance.now()) / 1000);
});
process.on("exit", () => console.log(starts.join("\n")));
