package sysvdev.test.openmpi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** Open MPI's API against the standard: every subclass of {@code openmpi.Suite}. */
public class OpenMpiConformanceTest {
  /** Returns the job that runs all checks. */
  public static Job everyCheck(int ranks) {
    return Job.ofOpenMpi("openmpi.Suite").ranks(ranks).flags("-XX:TieredStopAtLevel=1")
        .args(suites());
  }

  public static void passes(Result result) {
    result.assertSuccess().assertOut(" checks passed");
  }

  private static List<String> suites() {
    Path sources = Installation.ROOT.resolve("tests/src/openmpi/java/openmpi");
    try (Stream<Path> files = Files.list(sources)) {
      List<String> names = new ArrayList<>();
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        String name = file.getFileName().toString().replace(".java", "");
        if (Files.readString(file).contains("  public " + name + "() throws ")) {
          names.add(name);
        }
      }
      return names;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void everyCheckPasses(int ranks) {
    passes(everyCheck(ranks).run());
  }

  @Test
  void everyCheckPassesWithThreadsAsRanks() {
    passes(everyCheck(4).on(Front.MULTICORE).run());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 6, 7, 8, 9})
  @Tag("soak")
  void everyCheckPassesAtMoreCounts(int ranks) {
    passes(everyCheck(ranks).run());
  }
}
