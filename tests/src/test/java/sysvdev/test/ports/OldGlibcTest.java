package sysvdev.test.ports;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Command;
import sysvdev.test.Installation;

/** The tarball for x86-64 on glibc 2.17, and without the calls that old kernels lack. */
@Tag("ports")
class OldGlibcTest extends PlatformChecks {
  private static final Path JDK = TOOLS.resolve("glibc/lib/jvm");
  private static final String MOUNT =
      "mount --bind \"$0\" /lib64 && export LD_LIBRARY_PATH=/lib64 && exec \"$@\"";

  private static Path sysvrun;
  private static Path oldKernel;

  @BeforeAll
  static void unpack(@TempDir Path home) {
    sysvrun = install("linux-amd64", home);
    oldKernel = OldKernelTest.compileFilter(home);
  }

  private static Command onOldSystem(Object... words) {
    return Command.of(oldKernel, OldKernelTest.ENOSYS, "unshare", "-Urm", "sh", "-c", MOUNT,
        TOOLS.resolve("glibc/x86_64-conda-linux-gnu/sysroot/lib64"), List.of(words))
        .env("JAVA_HOME", JDK.toString());
  }

  @Override
  Command sysvrun(Object... words) {
    return onOldSystem(sysvrun, List.of(words));
  }

  @Test
  void theJarAloneRunsOnThatGlibc() {
    onOldSystem(JDK.resolve("bin/java"), "-jar", PORTABLE.resolve("sysvdev.jar"), "-np", 2,
            "-Xlog:os", "-cp", Installation.PROGRAMS, "Hello")
        .run().assertSuccess().assertOut("glibc 2.17", "Hello from rank 1 of 2");
  }
}
