package sysvdev.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the peers' programs, and knows how to start each contender. */
final class Launcher {
  final Path work;
  private final Path root = Path.of("").toAbsolutePath();
  private final Path stage = root.resolve(System.getProperty("sysvdev.bench.stage"));
  private final Path mpjHome = root.resolve(System.getProperty("sysvdev.bench.mpjHome"));
  private final String sysvrun = stage.resolve("bin/sysvrun").toString();

  /** This JVM's own, which holds the workloads, the examples and Kryo. */
  private final String classPath =
      Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
          .map(root::resolve)
          .filter(Files::exists)
          .map(Path::toString)
          .collect(Collectors.joining(File.pathSeparator));

  Launcher(Path work) throws IOException, InterruptedException {
    this.work = work;
    Path sources = root.resolve("java/bench/src/main/c");
    for (String library : List.of("openmpi", "mpich")) {
      // -O3 vectorises the user's operation, as the JVM does.
      run(List.of("mpicc." + library, "-O3", sources + "/workloads.c", "-o", library));
      run(List.of(stage + "/lib/sysvdev/shim/build.sh", "mpicc." + library, shim(library)));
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

  Job start(List<String> command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(work.toFile());
    builder.environment().put("MPJ_HOME", work.resolve("mpj").toString());
    return new Job(builder);
  }

  String run(List<String> command) throws IOException, InterruptedException {
    return start(command).finish();
  }

  /** For a contender in Java, the first argument is the main class. */
  List<String> command(Contender contender, int ranks, List<String> arguments) {
    String count = Integer.toString(ranks);
    List<String> job = List.of("-np", count, "-cp", classPath);
    String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
    List<String> command = switch (contender) {
      case PROCESSES, DIRECT, KRYO, SHARED, FLAT -> words(job, sysvrun);
      case OPEN_MPI_API, OPEN_MPI_API_DIRECT -> words(job, sysvrun, "--api", "openmpi");
      case MULTICORE -> words(job, sysvrun, "-dev", "multicore");
      case DEVICE -> words(job, sysvrun, "--mpj-home", mpjHome.toString());
      case STOCK -> words(job, java, "-jar", work + "/mpj/lib/starter.jar");
      case OPEN_MPI ->
        words(
            List.of("--mca", "pml", "ob1", "--mca", "btl", "self,vader", "./openmpi"),
            "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", count);
      case MPICH -> words(List.of("./mpich"), "mpiexec.mpich", "-np", count, "-bind-to", "core");
      case FLOOR -> words(List.of(), "./floor");
      case OPEN_MPI_TCP -> onTwoHosts("openmpi", 1, List.of("./openmpi"));
      case MPICH_TCP -> onTwoHosts("mpich", 1, List.of("./mpich"));
      case OVER_OPEN_MPI -> onTwoHosts("openmpi", 1, clusterRank("openmpi"));
      case OVER_MPICH -> onTwoHosts("mpich", 1, clusterRank("mpich"));
      case BESIDE_ANOTHER_HOST -> onTwoHosts("openmpi", 2, clusterRank("openmpi"));
    };
    command.addAll(arguments);
    return command;
  }

  /** Runs some ranks on the first test host and one on the second. */
  private List<String> onTwoHosts(String library, int onFirst, List<String> rank) {
    return words(
        rank, root.resolve("tests/cluster/hosts.sh").toString(), "2", "mpirun." + library,
        "-host", "host1:" + onFirst + ",host2:1", "-np", Integer.toString(onFirst + 1));
  }

  private List<String> clusterRank(String library) {
    return List.of(sysvrun, "--shim", shim(library), "-cp", classPath);
  }

  private String shim(String library) {
    return work.resolve("shim-" + library + ".so").toString();
  }

  private static List<String> words(List<String> last, String... first) {
    List<String> words = new ArrayList<>(List.of(first));
    words.addAll(last);
    return words;
  }
}
