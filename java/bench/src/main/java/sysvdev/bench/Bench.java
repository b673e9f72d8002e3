package sysvdev.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Times sysvdev beside its peers in alternating rounds, and writes tables and plots. */
public final class Bench {
  private static final String USAGE = "usage: make bench ARGS='[--rounds N] [--only REGEX]'";

  private Bench() {}

  /** Runs the suites, or with {@code --only} the rows whose {@code SUITE:WORKLOAD} matches. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int rounds = 3;
    Pattern wanted = Pattern.compile("");
    for (int i = 0; i < args.length; i += 2) {
      String value = i + 1 < args.length ? args[i + 1] : "";
      if (args[i].equals("--rounds") && value.matches("[1-9]\\d{0,3}")) {
        rounds = Integer.parseInt(value);
      } else if (args[i].equals("--only")) {
        wanted = Pattern.compile(value);
      } else {
        throw new IllegalArgumentException("cannot use " + args[i] + " " + value + "\n" + USAGE);
      }
    }
    Path folder = Files.createDirectories(Path.of("build/bench").toAbsolutePath());
    Runner runner = new Runner(Files.createDirectories(folder.resolve("work")));
    StringBuilder report = new StringBuilder();
    for (Suite whole : Suite.all()) {
      Suite suite = whole.only(wanted);
      if (suite.workloads().isEmpty()) {
        continue;
      }
      Results results = measure(runner, suite, rounds);
      System.out.println("\n" + results.table());
      Files.writeString(folder.resolve("results.md"), report.append(results.table()).append('\n'));
      if (suite.name().equals(Suite.PING_PONG)) {
        Files.writeString(folder.resolve("latency.svg"), Plot.latency(results));
        Files.writeString(folder.resolve("bandwidth.svg"), Plot.bandwidth(results));
      }
    }
    System.out.println(report.isEmpty() ? "No row matches " + wanted : "Written to " + folder);
  }

  private static Results measure(Runner runner, Suite suite, int rounds)
      throws IOException, InterruptedException {
    Results results = new Results(suite);
    for (int round = 1; round <= rounds; round++) {
      for (Contender contender : suite.contenders()) {
        System.out.printf("%s, round %d of %d: %s%n", suite.name(), round, rounds, contender.label);
        results.add(contender, runner.measure(suite, contender));
      }
    }
    return results;
  }
}
