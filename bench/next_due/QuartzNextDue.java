import java.text.ParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.TimeZone;
import org.quartz.CronExpression;

/** Quartz's side of next_due.c, with the same arguments and output. */
public class QuartzNextDue {
    private final List<CronExpression> expressions = new ArrayList<>();
    private final long firstSecond;
    private final long stepSeconds;
    private final int count;
    private long checksum;

    private QuartzNextDue(String[] arguments) throws ParseException {
        firstSecond = Long.parseLong(arguments[2]);
        stepSeconds = Long.parseLong(arguments[3]);
        count = Integer.parseInt(arguments[4]);
        for (String text : Arrays.copyOfRange(arguments, 5, arguments.length)) {
            CronExpression expression = new CronExpression(text);
            expression.setTimeZone(TimeZone.getTimeZone(arguments[0]));
            expressions.add(expression);
        }
    }

    private void askAll() {
        checksum = 0;
        for (CronExpression expression : expressions) {
            for (int n = 0; n < count; n++) {
                Date after = new Date((firstSecond + n * stepSeconds) * 1000);
                checksum += expression.getNextValidTimeAfter(after).getTime() / 1000;
            }
        }
    }

    private double medianNanos(double seconds) {
        List<Long> times = new ArrayList<>();
        long end = System.nanoTime() + (long) (seconds * 1e9);
        do {
            long start = System.nanoTime();
            askAll();
            times.add(System.nanoTime() - start);
        } while (System.nanoTime() < end);
        Collections.sort(times);
        return (double) times.get(times.size() / 2) / (expressions.size() * count);
    }

    public static void main(String[] arguments) throws ParseException {
        QuartzNextDue work = new QuartzNextDue(arguments);
        double seconds = Double.parseDouble(arguments[1]);
        work.medianNanos(seconds); // Lets the compiler finish before the clock counts.
        System.out.println(work.medianNanos(seconds) + " " + work.checksum);
    }
}
