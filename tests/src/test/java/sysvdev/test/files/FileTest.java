package sysvdev.test.files;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Running;

/** MPI-IO on one host. The checks are in package {@code files} of the programs. */
public class FileTest {
  public static final List<String> ALL =
      List.of("RandomViews", "SharedPointers", "Properties", "Mistakes", "Concurrency");

  /** The last words of a job that has run them all. */
  public static final String PASSED = "passed startingWaitsForNobody";

  @TempDir Path folder;

  /** A job of three ranks. A check is a class's name, or that and a method's. */
  public static Job job(Path folder, Object checks) {
    return Job.ofOpenMpi("files.FileChecks").ranks(3)
        .args(folder, Long.getLong("sysvdev.test.seed", 1), checks);
  }

  @Test
  void processes() {
    job(folder, ALL).run().assertSuccess().assertOut(PASSED);
  }

  @Test
  void threads() {
    job(folder, ALL).on(Front.MULTICORE).ranks(2).run().assertSuccess().assertOut(PASSED);
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 8})
  void manyViews(int ranks) {
    job(folder, ALL).ranks(ranks).flags("-Drounds=2000").run().assertSuccess().assertOut(PASSED);
  }

  @Test
  void fullDiskFailsEveryRank() {
    job(folder, "Extremes.fullDiskFailsEveryRank").command()
        .under("unshare", "-Urm", "sh", "-c",
            "mount -t tmpfs -o size=1m full \"$0\" && exec \"$@\"", folder.toString())
        .run().assertSuccess().assertOut("passed");
  }

  @Test
  void longTransfersTakeFewCallsAndLittleMemory() {
    job(folder, "Extremes.longTransfersTakeFewCallsAndLittleMemory").ranks(2)
        .flags("-XX:MaxDirectMemorySize=10m").run().assertSuccess().assertOut("passed");
  }

  @Test
  @Tag("soak")
  void oneCallPassesTwoGibibytes() {
    job(folder, "Extremes.oneCallPassesTwoGibibytes").ranks(1)
        .flags("-Xmx3g", "-XX:+UseG1GC", "-XX:MaxDirectMemorySize=10m")
        .run().assertSuccess().assertOut("passed");
  }

  @Test
  void fatalHandlerEndsTheJob() {
    job(folder, "Extremes.fatalHandlerEndsTheJob").ranks(1).run().assertFailure()
        .assertErr("MPI_ERR_ARG: rank 0: seek: the offset is -1");
  }

  @Test
  void killedJobLeavesOnlyItsFile() throws IOException {
    try (Running job = job(folder, "Extremes.sharesItsPointerForEver").ranks(2).start()) {
      job.awaitOut("written").processes().forEach(ProcessHandle::destroyForcibly);
      job.finish().assertFailure();
    }
    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(List.of(folder.resolve("a file")), files.toList());
    }
  }

  @Test
  @Tag("soak")
  void collectiveThatOneRankSkipsIsReported() {
    try (Running job = job(folder, "Extremes.waitsForRankThatNeverWrites").ranks(2).start()) {
      job.awaitErr("sysvdev: deadlock").awaitErr("of COMM_WORLD, waiting for rank 1");
    }
  }
}
