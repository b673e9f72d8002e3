package sysvdev.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Measures a suite whose contenders all stay running and take turns in short batches, so that a
 * change in the machine's speed hits them alike.
 */
final class Turns {
  private static final double BATCH_SECONDS = 0.02;

  /** Shares of the first warm-up, for C and for a workload that is already compiled. */
  private static final double C_SHARE = 0.06;

  private static final double FURTHER_SHARE = 0.25;

  private static final Set<String> MUCH_JAVA = Set.of("objects", "values", "files");

  /** The timed contenders, followed by the references. */
  private final List<WorkerJob> jobs = new ArrayList<>();

  private final Suite suite;
  private final Options options;
  private final Results results;

  private Turns(Suite suite, Options options) {
    this.suite = suite;
    this.options = options;
    results = new Results(suite);
  }

  static Results measure(Launcher launcher, Suite suite, Options options)
      throws IOException, InterruptedException {
    Turns turns = new Turns(suite, options);
    try {
      for (Contender contender : suite.contenders()) {
        turns.jobs.add(new WorkerJob(launcher, contender, suite.ranks()));
      }
      for (Contender contender : suite.references()) {
        turns.jobs.add(new WorkerJob(launcher, contender, suite.ranks()));
      }
      String previous = "";
      for (String row : suite.rows()) {
        String name = row.split("/")[0];
        turns.compareChecksums(row);
        turns.time(row, operationsPerStep(name), !name.equals(previous));
        previous = name;
      }
      for (WorkerJob job : turns.jobs) {
        job.finish();
      }
    } finally {
      for (WorkerJob job : turns.jobs) {
        job.stop();
      }
    }
    return turns.results;
  }

  /** A figure is the time of one message or one broadcast, where a step has several in a row. */
  private static int operationsPerStep(String name) {
    return switch (name) {
      case "pingpong", "ssend", "probe", "poll", "bcast", "strings", "map", "records", "rows" -> 2;
      case "stream", "waitany" -> 64;
      default -> 1;
    };
  }

  private void compareChecksums(String row) throws IOException, InterruptedException {
    Map<Contender, Double> checksums = new EnumMap<>(Contender.class);
    for (WorkerJob job : jobs) {
      checksums.put(job.contender, job.prepare(row));
    }
    if (Set.copyOf(checksums.values()).size() > 1) {
      throw new IOException("the checksums of " + row + " differ: " + checksums);
    }
  }

  private void time(String row, int operations, boolean firstSize)
      throws IOException, InterruptedException {
    double javaShare = (firstSize ? 1 : FURTHER_SHARE) * compilerLoad();
    int[] steps = new int[suite.contenders().size()];
    for (int i = 0; i < steps.length; i++) {
      double share = jobs.get(i).contender.isJava() ? javaShare : C_SHARE;
      steps[i] = warmUp(jobs.get(i), share * options.warmUpSeconds());
    }
    for (int turn = 0; turn < options.turns(); turn++) {
      for (int i = 0; i < steps.length; i++) {
        WorkerJob job = jobs.get(i);
        results.add(job.contender, row, job.seconds(steps[i]) * 1e6 / steps[i] / operations);
      }
    }
  }

  /** Serialisers and MPI-IO are much code to compile, and each of many JVMs compiles its own. */
  private double compilerLoad() {
    return MUCH_JAVA.contains(suite.name()) ? 6 : Math.max(1, suite.ranks() / 8.0);
  }

  /** Returns the number of steps that fill a batch. */
  private static int warmUp(WorkerJob job, double seconds)
      throws IOException, InterruptedException {
    int steps = 1;
    double spent = 0;
    double fastestStep = Double.MAX_VALUE;
    int batches = 0;
    do {
      double taken = job.seconds(steps);
      spent += taken;
      // By the fastest batch, so that one stall does not shorten all the turns.
      fastestStep = Math.min(fastestStep, taken / steps);
      steps = (int) Math.ceil(Math.min(BATCH_SECONDS / fastestStep, 10.0 * steps));
    } while (++batches < 3 || spent < seconds || steps * fastestStep < BATCH_SECONDS * 0.9);
    return steps;
  }
}
