// A worker for Duly with no library but Java's own, from version 17:
//
//     DULY_TOKEN=... java Cleaner.java FOLDER
//
// Its handler removes the folder's old files, in chunks, and asks first if they are many. It takes
// one call at a time, and renews its lease by reporting.

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

public class Cleaner {
    static final String API =
            System.getenv().getOrDefault("DULY_SERVER", "http://127.0.0.1:7447") + "/api/v1";
    static final String TOKEN =
            Objects.requireNonNull(System.getenv("DULY_TOKEN"), "set DULY_TOKEN");
    static final int RETRY_MS = 500;
    static final int REQUEST_PATIENCE_MS = 45_000; // a poll is held for up to 30 s
    static final double LEASE_SHARE_FOR_WORK = 0.8;

    /** When the request that was last answered, and so renewed the leases, was sent. */
    static long renewedAtNanos;

    /** Duly has said no, so asking again would not help. */
    static class Rejected extends IOException {
        final int status;

        Rejected(int status, String detail) {
            super(detail);
            this.status = status;
        }
    }

    static Map<?, ?> postOnce(String path, Map<String, ?> body) throws IOException {
        long askedAtNanos = System.nanoTime();
        var request = (HttpURLConnection) URI.create(API + path).toURL().openConnection();
        request.setConnectTimeout(REQUEST_PATIENCE_MS);
        request.setReadTimeout(REQUEST_PATIENCE_MS);
        request.setRequestProperty("Authorization", "Bearer " + TOKEN);
        request.setRequestProperty("Content-Type", "application/json");
        request.setDoOutput(true);
        request.getOutputStream().write(Json.write(body).getBytes(StandardCharsets.UTF_8));
        int status = request.getResponseCode();
        if (status >= 400 && status < 500)
            throw new Rejected(status, readAll(request.getErrorStream()));
        var answer = (Map<?, ?>) Json.read(readAll(request.getInputStream()));
        renewedAtNanos = askedAtNanos;
        return answer;
    }

    static String readAll(InputStream stream) throws IOException {
        try (stream) {
            return stream == null ? "" : new String(stream.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Rides out a restart of the service. */
    static Map<?, ?> post(String path, Map<String, ?> body) throws Rejected, InterruptedException {
        while (true) {
            try {
                return postOnce(path, body);
            } catch (Rejected rejection) {
                throw rejection;
            } catch (IOException outage) {
                Thread.sleep(RETRY_MS);
            }
        }
    }

    static class Call {
        final String path;
        final Map<?, ?> facts;
        final List<String> log = new ArrayList<>(), report = new ArrayList<>();
        int sequence;

        Call(String worker, Map<?, ?> facts) {
            this.path = worker + "/calls/" + facts.get("call");
            this.facts = facts;
        }

        boolean is(String flag) {
            return Boolean.TRUE.equals(facts.get(flag));
        }

        /** Before each step that cannot be undone: reports now and then, and throws on a stop. */
        void check() throws IOException, InterruptedException {
            double leaseNanos = ((Number) facts.get("lease_s")).doubleValue() * 1e9;
            if (sequence == 0 || System.nanoTime() - renewedAtNanos > leaseNanos / 20) {
                var news = Map.of("log", log, "sequence", ++sequence);
                Object stop = post(path + "/report", news).get("stop");
                log.clear();
                if (stop != null)
                    throw new IOException("Stopped: " + stop);
            }
            if (System.nanoTime() - renewedAtNanos > leaseNanos * LEASE_SHARE_FOR_WORK)
                throw new IOException("Stopped: its lease ended");
        }

        void finish(String result, String message) throws Rejected, InterruptedException {
            post(path + "/finish",
                    Map.of("result", result, "message", message, "log", log, "report", report));
        }
    }

    static List<Path> oldFiles(Path folder, long days, Object cursor) throws IOException {
        long before = Instant.now().minus(Duration.ofDays(days)).toEpochMilli();
        try (var files = Files.list(folder)) {
            return files.filter(Files::isRegularFile)
                    .filter(file -> file.toFile().lastModified() < before)
                    .filter(file -> cursor == null
                            || file.getFileName().compareTo(Path.of((String) cursor)) > 0)
                    .sorted()
                    .toList();
        }
    }

    static void removeOldFiles(Call call, Path folder, long days, long confirmAbove)
            throws IOException, InterruptedException {
        List<Path> old = oldFiles(folder, days, call.facts.get("cursor"));
        if (old.size() > confirmAbove && !call.is("confirmed")) {
            call.report.add("confirm=would remove " + old.size() + " files");
            return;
        }
        int limit = ((Number) call.facts.get("limit")).intValue();
        List<Path> chunk = old.subList(0, Math.min(limit, old.size()));
        for (Path file : chunk) {
            call.check();
            if (!call.is("dry_run"))
                Files.delete(file);
            call.log.add((call.is("dry_run") ? "Would remove " : "Removed ") + file.getFileName());
        }
        call.report.add("count.removed=" + chunk.size());
        if (old.size() > limit)
            call.report.add("cursor=" + chunk.get(limit - 1).getFileName());
    }

    static void carryOut(Call call, Path folder) throws Rejected, InterruptedException {
        var args = (Map<?, ?>) call.facts.get("args");
        if (!(args.get("days") instanceof Number days) || days.longValue() < 1) {
            call.finish("refused", "`days` must be a number from 1");
            return;
        }
        long most = args.get("confirm_above") instanceof Number n ? n.longValue() : Long.MAX_VALUE;
        try {
            removeOldFiles(call, folder, days.longValue(), most);
        } catch (IOException | RuntimeException failure) {
            call.finish("failed", failure.toString());
            return;
        }
        call.finish("succeeded", "");
    }

    static String register() throws Rejected, InterruptedException {
        var handler = Map.of("name", "remove-old-files",
                "description", "Remove old files (days, confirm_above)");
        var answer = post("/workers", Map.of("name", "cleaner", "handlers", List.of(handler),
                "pid", ProcessHandle.current().pid()));
        System.out.println("Working as " + answer.get("node"));
        return "/workers/" + answer.get("worker");
    }

    public static void main(String[] arguments) throws Rejected, InterruptedException {
        Path folder = Path.of(arguments[0]);
        String worker = register();
        while (true) {
            try {
                var answer = post(worker + "/poll", Map.of("running", List.of(), "limit", 1));
                for (Object facts : (List<?>) answer.get("calls"))
                    carryOut(new Call(worker, (Map<?, ?>) facts), folder);
            } catch (Rejected rejection) {
                if (rejection.status == 404)
                    worker = register();
                else if (rejection.status != 409) // 409: the call is over, one way or another
                    throw rejection;
            }
        }
    }

    /** Java has no JSON of its own. This reads only what is well formed, as Duly's answers are. */
    static class Json {
        static final Pattern TOKENS =
                Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[\\w.+-]+");
        static final Pattern ESCAPES = Pattern.compile("\\\\(?:u(.{4})|(.))");

        static String write(Object value) {
            if (value instanceof Map<?, ?> map)
                return map.entrySet().stream()
                        .map(member -> write(member.getKey()) + ":" + write(member.getValue()))
                        .collect(Collectors.joining(",", "{", "}"));
            if (value instanceof List<?> list)
                return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
            if (value instanceof String text)
                return text.chars()
                        .mapToObj(c -> c < ' ' || c == '"' || c == '\\'
                                ? String.format("\\u%04x", c) : String.valueOf((char) c))
                        .collect(Collectors.joining("", "\"", "\""));
            return String.valueOf(value);
        }

        static Object read(String text) {
            var tokens = TOKENS.matcher(text).results().map(MatchResult::group).iterator();
            return read(tokens.next(), tokens);
        }

        static Object read(String token, Iterator<String> rest) {
            if (token.equals("{")) {
                var object = new HashMap<Object, Object>();
                for (String key; !(key = rest.next()).equals("}"); )
                    object.put(read(key, rest), read(rest.next(), rest));
                return object;
            }
            if (token.equals("[")) {
                var list = new ArrayList<Object>();
                for (String item; !(item = rest.next()).equals("]"); )
                    list.add(read(item, rest));
                return list;
            }
            if (token.startsWith("\""))
                return ESCAPES.matcher(token.substring(1, token.length() - 1))
                        .replaceAll(Json::unescape);
            return switch (token) {
                case "null" -> null;
                case "true", "false" -> Boolean.valueOf(token);
                default -> new BigDecimal(token);
            };
        }

        static String unescape(MatchResult escape) {
            char meant = escape.group(1) != null ? (char) Integer.parseInt(escape.group(1), 16)
                    : "\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(escape.group(2)));
            return Matcher.quoteReplacement(String.valueOf(meant));
        }
    }
}
