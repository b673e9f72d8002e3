package sysvdev.test.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.Installation.OPEN_MPI_JAR;
import static sysvdev.test.Installation.OPEN_MPI_PROGRAMS;
import static sysvdev.test.Installation.ROOT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** The ways to start and to end a program for Open MPI's API. */
class OpenMpiLaunchTest {
  private static final String MAIN = "openmpi.LifeCycle";
  private static final String CLASS_PATH = OPEN_MPI_JAR + ":" + OPEN_MPI_PROGRAMS;

  @Test
  void mainGetsOnlyTheUsersArguments() {
    Job.ofOpenMpi(MAIN).args("0", "2", "sysvdev").run().assertSuccess()
        .assertOut("sum 3 [0, 2, sysvdev]");
    Command.java("-cp", CLASS_PATH, "openmpi.FromTest", "a b").run().assertSuccess()
        .assertOut("sum 3 [a b]");
  }

  @Test
  void theJarAloneRunsOneRankOrMany(@TempDir Path folder) throws IOException {
    Path jar = Files.copy(OPEN_MPI_JAR, folder.resolve("sysvdev-openmpi-1.0.jar"));
    String classPath = jar + ":" + OPEN_MPI_PROGRAMS;
    Command.java("-cp", classPath, MAIN).run().assertSuccess().assertOut("sum 1 []");
    Command.java("-Dsysvdev.np=2", "-cp", classPath, MAIN, "x").run().assertSuccess()
        .assertOut("sum 3 [x]");
    Command.java("-jar", jar, "-np", 2, "-cp", OPEN_MPI_PROGRAMS, MAIN).run().assertSuccess()
        .assertOut("sum 3 []");
  }

  @Test
  void errorsAreFatalByDefault() {
    Job.ofOpenMpi(MAIN).args("fatal").run().assertStatus(1)
        .assertErr("MPI_ERR_RANK: rank 1: send: the destination is 99", "LifeCycle.java:");
    Job.ofOpenMpi(MAIN).args("raise").run().assertStatus(1).assertErr("rank 1: callErrhandler");
    Job.ofOpenMpi(MAIN).args("abort").run().assertStatus(7);
  }

  @Test
  void aDeadlockIsReportedInThisApisNames() {
    Job.ofOpenMpi(MAIN).args("stuck").flags("--timeout", "3").run().assertFailure()
        .assertErr("recv", "allReduce", "LifeCycle.java:");
  }

  @Test
  void theWrongDialectGetsOneLine() {
    Path ours = ROOT.resolve("tests/src/openmpi/java/openmpi/LifeCycle.java");
    Path mpj = ROOT.resolve("java/examples/src/main/java/Hello.java");
    isOneLine(Job.of(MAIN).classPath(OPEN_MPI_PROGRAMS).run(), "--api openmpi");
    isOneLine(Command.sysvrun("-np", 2, ours).run(), "--api openmpi");
    isOneLine(Job.ofOpenMpi("Hello").classPath(Installation.PROGRAMS).run(), "--api mpj");
    isOneLine(Command.sysvrun("-np", 2, "--api", "openmpi", mpj).run(), "--api mpj");
  }

  private static void isOneLine(Result result, String flag) {
    assertEquals(1, result.assertFailure().assertErr(flag).err().lines().count(), result::toString);
  }
}
