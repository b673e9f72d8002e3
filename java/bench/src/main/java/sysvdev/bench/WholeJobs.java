package sysvdev.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures a suite in which a contender's turn is a job from start to exit. */
final class WholeJobs {
  /** For jobs that take seconds. */
  private static final int FEW_TURNS = 3;

  private final Launcher launcher;
  private final Suite suite;
  private final Results results;

  private WholeJobs(Launcher launcher, Suite suite) {
    this.launcher = launcher;
    this.suite = suite;
    results = new Results(suite);
  }

  static Results measure(Launcher launcher, Suite suite, Options options)
      throws IOException, InterruptedException {
    int turns = switch (suite.kind()) {
      case COSTS -> 1;
      case EMPTY -> options.turns();
      default -> Math.min(FEW_TURNS, options.turns());
    };
    WholeJobs jobs = new WholeJobs(launcher, suite);
    for (int turn = 0; turn < turns; turn++) {
      for (Contender contender : suite.contenders()) {
        jobs.takeTurn(contender);
      }
    }
    return jobs.results;
  }

  private void takeTurn(Contender contender) throws IOException, InterruptedException {
    switch (suite.kind()) {
      case EXAMPLE -> {
        for (String row : suite.rows()) {
          results.add(contender, row, figure(run(contender, List.of(row.split(" "))), "elapsed"));
        }
      }
      case EMPTY -> {
        long start = System.nanoTime();
        run(contender, List.of("bench.Costs"));
        results.add(contender, suite.rows().get(0), (System.nanoTime() - start) / 1e9);
      }
      default -> {
        List<String> arguments = new ArrayList<>(suite.rows());
        if (contender.isJava()) {
          arguments.add(0, "bench.Costs");
        }
        String output = run(contender, arguments);
        for (String row : suite.rows()) {
          results.add(contender, row, figure(output, row));
        }
      }
    }
  }

  private String run(Contender contender, List<String> arguments)
      throws IOException, InterruptedException {
    return launcher.run(launcher.command(contender, suite.ranks(), arguments));
  }

  /** MPJ Express exits with 0 whatever happens, so a missing figure is the sign of failure. */
  private static double figure(String output, String name) throws IOException {
    Matcher line = Pattern.compile("(?m)^" + Pattern.quote(name) + " (\\S+)").matcher(output);
    if (!line.find()) {
      throw new IOException("there is no figure for " + name + " in:\n" + output);
    }
    return Double.parseDouble(line.group(1));
  }
}
