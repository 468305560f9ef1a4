// Quartz with COUNT daily jobs that are due in the same second. Prints the seconds of each round.
// Usage: QuartzBurst COUNT ROUNDS THREADS [JDBC_URL]. Without a URL, the store is in memory.
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.quartz.*;
import org.quartz.impl.StdSchedulerFactory;

public class QuartzBurst {
    static volatile CountDownLatch outstanding;

    public static class Nothing implements Job {
        public void execute(JobExecutionContext context) {
            outstanding.countDown();
        }
    }

    static Scheduler configure(String threads, String url) throws SchedulerException {
        Map<String, String> settings = new HashMap<>(Map.of(
            "threadPool.threadCount", threads,
            "scheduler.batchTriggerAcquisitionMaxCount", threads,
            "scheduler.threadsInheritContextClassLoaderOfInitializer", "true",
            "jobStore.misfireThreshold", "600000"));
        if (url != null)
            settings.putAll(Map.of(
                "jobStore.class", "org.quartz.impl.jdbcjobstore.JobStoreTX",
                "jobStore.driverDelegateClass", "org.quartz.impl.jdbcjobstore.PostgreSQLDelegate",
                "jobStore.acquireTriggersWithinLock", "true",
                "jobStore.dataSource", "store",
                "dataSource.store.provider", "hikaricp",
                "dataSource.store.driver", "org.postgresql.Driver",
                "dataSource.store.URL", url,
                "dataSource.store.maxConnections", "12"));
        Properties properties = new Properties();
        settings.forEach((key, value) -> properties.put("org.quartz." + key, value));
        return new StdSchedulerFactory(properties).getScheduler();
    }

    static void replaceJobs(Scheduler scheduler, int count, long dueMs) throws SchedulerException {
        String daily = DateTimeFormatter.ofPattern("s m H '* * ?'").withZone(ZoneOffset.UTC)
            .format(Instant.ofEpochMilli(dueMs));
        Map<JobDetail, Set<? extends Trigger>> jobs = new HashMap<>();
        for (int number = 0; number < count; number++)
            jobs.put(JobBuilder.newJob(Nothing.class).withIdentity("job-" + number).build(),
                Set.of(TriggerBuilder.newTrigger().withIdentity("job-" + number)
                    .withSchedule(CronScheduleBuilder.cronSchedule(daily)
                        .inTimeZone(TimeZone.getTimeZone("UTC"))).build()));
        scheduler.clear();
        scheduler.scheduleJobs(jobs, true);
    }

    static long comingSecondMs() {
        return (System.currentTimeMillis() / 1000 + 3) * 1000;
    }

    static boolean hasUnstoredResults(Connection store) throws Exception {
        try (ResultSet rows = store.createStatement()
                 .executeQuery("SELECT 1 FROM qrtz_fired_triggers LIMIT 1")) {
            return rows.next();
        }
    }

    static double timeRound(Scheduler scheduler, int count, Connection store) throws Exception {
        outstanding = new CountDownLatch(count);
        scheduler.standby();
        long dueMs = comingSecondMs();
        if (store == null) {
            replaceJobs(scheduler, count, dueMs);
        } else {
            // Saving the jobs takes an unknown time, so they are moved to their second afterwards.
            replaceJobs(scheduler, count, dueMs + 3_600_000);
            dueMs = comingSecondMs();
            store.createStatement().execute("UPDATE qrtz_triggers SET next_fire_time = " + dueMs);
            store.createStatement().execute("VACUUM ANALYZE");
        }
        scheduler.start();
        // Makes it look at the store now, and not at the end of its idle wait.
        scheduler.resumeTrigger(TriggerKey.triggerKey("job-0"));
        if (System.currentTimeMillis() >= dueMs)
            throw new IllegalStateException("the jobs were not ready by their due time");
        if (!outstanding.await(5, TimeUnit.MINUTES))
            throw new IllegalStateException(outstanding.getCount() + " jobs did not run");
        while (store != null && hasUnstoredResults(store))
            Thread.sleep(2);
        return (System.currentTimeMillis() - dueMs) / 1000.0;
    }

    public static void main(String[] arguments) throws Exception {
        // Quartz loads a stored job's class by name, and only this loader knows a source file's.
        Thread.currentThread().setContextClassLoader(Nothing.class.getClassLoader());
        String url = arguments.length > 3 ? arguments[3] : null;
        Scheduler scheduler = configure(arguments[2], url);
        try (Connection store = url == null ? null : DriverManager.getConnection(url)) {
            for (int round = Integer.parseInt(arguments[1]); round > 0; round--)
                System.out.println(timeRound(scheduler, Integer.parseInt(arguments[0]), store));
        } finally {
            scheduler.shutdown();
        }
    }
}
