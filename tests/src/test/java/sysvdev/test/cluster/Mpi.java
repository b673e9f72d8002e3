package sysvdev.test.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Job;

/** A native MPI, and the ways to start a job with it on the hosts of tests/cluster/hosts.sh. */
enum Mpi {
  /** Whichever is on the PATH. */
  DEFAULT,
  OPENMPI,
  MPICH;

  private static final Path HOSTS = Installation.ROOT.resolve("tests/cluster/hosts.sh");
  private static final Path SCRATCH = Installation.ROOT.resolve("tests/build/tmp/cluster");

  private Path shim;

  /** Under this MPI's own launcher, with the ranks dealt round the hosts one by one. */
  Job roundRobin(int hosts, Job job) {
    return job.launchedBy((ranks, words) -> {
      List<String> names = new ArrayList<>();
      for (int rank = 0; rank < ranks; rank++) {
        names.add("host" + (rank % hosts + 1));
      }
      List<String> placement = this == MPICH
          ? List.of("-hosts", String.join(",", names))
          : List.of("--host", String.join(",", names), "--map-by", "node");
      return onHosts(hosts, tool("mpirun"), placement, "-np", ranks,
          Installation.SYSVRUN, Installation.JVM_OPTIONS, "--shim", shim(), words);
    });
  }

  /** Through {@code sysvrun -dev niodev}, with a machines file of these lines. */
  Job machines(Job job, String... lines) {
    return job.launchedBy((ranks, words) -> {
      Path folder = folderWith(String.join("\r\n", lines));
      return onHosts(3, Installation.SYSVRUN, Installation.JVM_OPTIONS, "-np", ranks, "-dev",
          "niodev", "--mpirun", tool("mpirun"), "--shim", shim(), words).directory(folder);
    });
  }

  String tool(String name) {
    return this == DEFAULT ? name : name + "." + name().toLowerCase(Locale.ROOT);
  }

  synchronized Path shim() {
    if (shim == null) {
      Path file = folderWith("").resolve("shim.so");
      Command.of(Installation.LIB.resolve("shim/build.sh"), tool("mpicc"), file).run()
          .assertSuccess();
      shim = file;
    }
    return shim;
  }

  static Command onHosts(int hosts, Object... words) {
    return Command.of(HOSTS, hosts, List.of(words)).directory(folderWith(""));
  }

  /** A new working folder with this machines file. */
  static Path folderWith(String machines) {
    try {
      Path folder = Files.createTempDirectory(Files.createDirectories(SCRATCH), "job");
      Files.writeString(folder.resolve("machines"), machines);
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
