package sysvdev.test.ports;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sysvdev.test.Command;

/** The tarball for aarch64 under qemu, which shows nothing of Arm's memory ordering or speed. */
@Tag("ports")
class ArmTest extends PlatformChecks {
  private static Path sysvrun;

  @BeforeAll
  static void unpack(@TempDir Path home) {
    sysvrun = install("linux-aarch64", home);
  }

  @Override
  Command sysvrun(Object... words) {
    return Command.of("qemu-aarch64", "-L", TOOLS.resolve("arm/root"), sysvrun, List.of(words))
        .env("JAVA_HOME", TOOLS.resolve("arm/jdk").toString());
  }

  /** The programs are told of such pages, though the kernel's stay as they are. */
  @ParameterizedTest
  @ValueSource(ints = {16 << 10, 64 << 10})
  void runsWithLargePages(int bytes) {
    job(2, "-Xlog:pagesize", "TaskFarm", 100_000).env("QEMU_PAGESIZE", Integer.toString(bytes))
        .run().assertSuccess().assertOut("9592 primes", "page_size=" + (bytes >> 10) + "K");
  }
}
