package sysvdev.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Times sysvdev beside its peers, and writes the tables and the plot to build/bench. */
public final class Bench {
  private Bench() {}

  /** Runs from the project's root. Exits with 1 if a suite fails, after running the others. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Options options;
    try {
      options = Options.parse(args);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
      return;
    }
    List<Suite> suites = Suites.chosen(options);
    if (suites.isEmpty()) {
      System.err.println("No row matches " + options.only());
      System.exit(2);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Job::stopAll));
    System.exit(run(suites, options) ? 0 : 1);
  }

  private static boolean run(List<Suite> suites, Options options)
      throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of("build/bench").toAbsolutePath());
    Launcher launcher = new Launcher(Files.createDirectories(folder.resolve("work")));
    StringBuilder tables = new StringBuilder();
    List<Results> finished = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    for (Suite suite : suites) {
      long start = System.nanoTime();
      try {
        Results results =
            suite.kind() == Suite.Kind.TURNS
                ? Turns.measure(launcher, suite, options)
                : WholeJobs.measure(launcher, suite, options);
        finished.add(results);
        tables.append(results.table()).append('\n');
        System.out.println(results.table());
      } catch (IOException e) {
        failed.add(suite.name());
        System.err.println(suite.name() + " failed: " + e.getMessage());
      }
      System.out.printf("%s took %.0f s%n%n", suite.name(), (System.nanoTime() - start) / 1e9);
    }
    List<Band> bands = finished.stream().flatMap(results -> results.bands().stream()).toList();
    String summary = Summary.of(bands, failed);
    Files.writeString(folder.resolve("results.md"), tables);
    Files.writeString(folder.resolve("summary.md"), summary);
    Files.writeString(folder.resolve("ratios.svg"), Plot.of(bands));
    System.out.println(summary + "\nWritten to " + folder);
    return failed.isEmpty();
  }
}
