package sysvdev.test.ports;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Running;

/** The portable back end on Linux, where it runs the code for macOS. */
@Tag("threads")
class ThreadsOnLinuxTest extends ThreadChecks {
  @TempDir static Path home;

  @BeforeAll
  static void copy() throws IOException {
    Files.copy(Installation.BUNDLED_JAR, home.resolve("sysvdev.jar"));
    Files.copy(Installation.OPEN_MPI_JAR, home.resolve("sysvdev-openmpi.jar"));
    Files.copy(Installation.ROOT.resolve("target/debug/libsysvdev.so"),
        home.resolve("libsysvdev.so"));
  }

  @Override
  Command java(Object... words) {
    return Command.java(words).env("LD_LIBRARY_PATH", home.toString());
  }

  @Override
  Path jar() {
    return home.resolve("sysvdev.jar");
  }

  @ParameterizedTest
  @CsvSource({"TERM, 143", "KILL, 137"})
  void theRanksEndWithTheLauncher(String signal, int status) {
    try (Running job = job(2, OUTCOMES, "sleep", 0).start()) {
      job.awaitOut("0 of 2").signal(job.pid(), signal);
      job.finish().assertStatus(status);
    }
  }
}
