package sysvdev.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds the peers' programs, and runs one contender on one suite. */
final class Runner {
  private static final int DEADLINE_MINUTES = 10;
  private static final Pattern FIGURE = Pattern.compile("(?m)^(\\S+) ([\\d.]+(?:E-?\\d+)?)( s)?$");

  private final Path root = Path.of("").toAbsolutePath();
  private final Path sysvrun = Path.of(System.getProperty("sysvdev.bench.stage"), "bin/sysvrun");
  private final Path mpjHome = Path.of(System.getProperty("sysvdev.bench.mpjHome"));
  private final String classPath =
      root.resolve("java/bench/build/classes/java/main")
          + File.pathSeparator
          + root.resolve("java/examples/build/classes/java/main");
  private final Path work;

  Runner(Path work) throws IOException, InterruptedException {
    this.work = work;
    Path sources = root.resolve("java/bench/src/main/c");
    for (String library : List.of("openmpi", "mpich")) {
      run(List.of("mpicc." + library, "-O2", sources + "/workloads.c", "-o", library));
      String build = sysvrun.resolveSibling("../lib/sysvdev/shim/build.sh").toString();
      run(List.of(build, "mpicc." + library, shim(library)));
    }
    run(List.of("cc", "-O2", "-pthread", sources + "/floor.c", "-o", "floor"));
    copyMpjExpress();
  }

  /** Debian's launcher starts only with log4j beside its jars. */
  private void copyMpjExpress() throws IOException {
    for (String folder : List.of("lib", "conf")) {
      Path copy = Files.createDirectories(work.resolve("mpj").resolve(folder));
      try (Stream<Path> files = Files.list(mpjHome.resolve(folder))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          Files.copy(file, copy.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
    Path log4j = Path.of("/usr/share/java/log4j-1.2.jar");
    if (Files.exists(log4j)) {
      Files.copy(log4j, work.resolve("mpj/lib/log4j-1.2.jar"), StandardCopyOption.REPLACE_EXISTING);
    }
  }

  /** Returns a figure for each of the suite's workloads. */
  Map<String, Double> measure(Suite suite, Contender contender)
      throws IOException, InterruptedException {
    Map<String, Double> figures = new HashMap<>();
    switch (suite.kind()) {
      case EXAMPLE -> {
        for (String example : suite.workloads()) {
          List<String> command = launcher(contender, suite.ranks());
          command.addAll(List.of(example.split(" ")));
          figures.put(example, figures(command, List.of("elapsed")).get("elapsed"));
        }
      }
      case EMPTY -> {
        List<String> command = launcher(contender, suite.ranks());
        command.add("bench.Costs");
        long start = System.nanoTime();
        run(command);
        figures.put(suite.workloads().get(0), (System.nanoTime() - start) / 1e9);
      }
      default -> {
        List<String> command = launcher(contender, suite.ranks());
        if (command.contains(classPath)) {
          command.add(suite.kind() == Suite.Kind.COSTS ? "bench.Costs" : "bench.Workloads");
        }
        command.addAll(suite.workloads());
        figures.putAll(figures(command, suite.workloads()));
      }
    }
    return figures;
  }

  private List<String> launcher(Contender contender, int ranks) {
    String count = Integer.toString(ranks);
    List<String> job = List.of("-np", count, "-cp", classPath);
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    return switch (contender) {
      case SYSVDEV -> words(job, sysvrun.toString());
      case MULTICORE -> words(job, sysvrun.toString(), "-dev", "multicore");
      case DEVICE -> words(job, sysvrun.toString(), "--mpj-home", mpjHome.toString());
      case STOCK -> words(job, java, "-jar", work + "/mpj/lib/starter.jar");
      case OPEN_MPI ->
        words(
            List.of("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "./openmpi"),
            "mpirun.openmpi",
            "--allow-run-as-root",
            "--oversubscribe",
            "-np",
            count);
      case MPICH -> words(List.of("./mpich"), "mpiexec.mpich", "-np", count, "-bind-to", "core");
      case FLOOR -> words(List.of(), "./floor");
      case OPEN_MPI_TCP -> onTwoHosts("openmpi", 1, List.of("./openmpi"));
      case MPICH_TCP -> onTwoHosts("mpich", 1, List.of("./mpich"));
      case OVER_OPEN_MPI -> onTwoHosts("openmpi", 1, clusterRank("openmpi"));
      case OVER_MPICH -> onTwoHosts("mpich", 1, clusterRank("mpich"));
      case BESIDE_ANOTHER_HOST -> onTwoHosts("openmpi", 2, clusterRank("openmpi"));
    };
  }

  /** Runs some ranks on the first test host and one on the second. */
  private List<String> onTwoHosts(String library, int onFirst, List<String> rank) {
    return words(
        rank, root.resolve("tests/cluster/hosts.sh").toString(), "2", "mpirun." + library,
        "-host", "host1:" + onFirst + ",host2:1", "-np", Integer.toString(onFirst + 1));
  }

  private List<String> clusterRank(String library) {
    return List.of(
        sysvrun.toString(), "--shim", shim(library), "-Dbench.pair=true", "-cp", classPath);
  }

  private String shim(String library) {
    return work.resolve("shim-" + library + ".so").toString();
  }

  private static List<String> words(List<String> last, String... first) {
    List<String> words = new ArrayList<>(List.of(first));
    words.addAll(last);
    return words;
  }

  /** MPJ Express exits with 0 whatever happens, so a missing figure is the sign of failure. */
  private Map<String, Double> figures(List<String> command, List<String> names)
      throws IOException, InterruptedException {
    String output = run(command);
    Map<String, Double> figures = new HashMap<>();
    for (Matcher line = FIGURE.matcher(output); line.find(); ) {
      figures.put(line.group(1), Double.valueOf(line.group(2)));
    }
    if (!figures.keySet().containsAll(names) || output.contains("AssertionError")) {
      throw new IOException(String.join(" ", command) + " did not finish:\n" + output);
    }
    return figures;
  }

  private String run(List<String> command) throws IOException, InterruptedException {
    Path log = work.resolve("last-run.log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(work.toFile());
    builder.environment().put("MPJ_HOME", work.resolve("mpj").toString());
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    process.getOutputStream().close();
    if (!process.waitFor(DEADLINE_MINUTES, TimeUnit.MINUTES)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().waitFor();
    }
    String output = Files.readString(log);
    if (process.exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed:\n" + output);
    }
    return output;
  }
}
