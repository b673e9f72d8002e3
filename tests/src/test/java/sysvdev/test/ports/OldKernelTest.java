package sysvdev.test.ports;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.launch.Failing;
import programs.launch.Heritage;
import programs.random.RandomProgram;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Running;

/** Without pidfd_open, membarrier and close_range, which seccomp refuses here. */
class OldKernelTest {
  static final String ENOSYS = "38";
  /** What an old container runtime answers to a call that it does not know. */
  private static final String EPERM = "1";

  private static String filter;

  @BeforeAll
  static void compile(@TempDir Path folder) {
    filter = compileFilter(folder).toString();
  }

  static Path compileFilter(Path folder) {
    Path program = folder.resolve("old_kernel");
    Command.of("cc", "-o", program, Installation.ROOT.resolve("tests/src/test/c/old_kernel.c"))
        .run().assertSuccess();
    return program;
  }

  @ParameterizedTest
  @ValueSource(strings = {ENOSYS, EPERM})
  void aRankStartedByHandLearnsOfADeath(String errno) {
    Job job = Job.of(Failing.class).args("halt");
    try (Running waiting = job.byHand(0).under(filter, errno).start();
        Running dying = job.byHand(1).under(filter, errno).start()) {
      dying.awaitExit();
      waiting.finish().assertFailure().assertErr("rank 1, which this call needs, died");
    }
  }

  @Test
  void threadsShareAnEndpoint() {
    Job.of(RandomProgram.class).args(1, 2, 3).command().under(filter, ENOSYS).run().assertSuccess();
  }

  @Test
  void theOtherRanksInheritNoDescriptors() {
    Command.java("-cp", Installation.classPath(Front.BUNDLED, Installation.PROGRAMS),
            "-Dsysvdev.np=2", Heritage.class.getName(), "/dev/null")
        .under(filter, ENOSYS).run().assertSuccess().assertOut("rank 0: child ended true");
  }
}
