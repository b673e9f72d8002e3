package sysvdev.test.device;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** The device, inside the real MPJ Express. */
class DeviceTest {
  private static final String CLASS_PATH =
      Installation.classPath(Front.MPJ_EXPRESS, Installation.PROGRAMS);

  @Test
  void keepsTheDeviceContract() {
    Result result = job("DeviceChecks").ranks(3).run().assertSuccess();
    List<String> passed = result.lines().stream().distinct().toList();
    assertEquals(3, Collections.frequency(result.lines(), "passed all " + (passed.size() - 1)));
    assertTrue(passed.contains("passed peekReturnsEachCompletedRequestOnce"), result::toString);
    // Only MPI.Init, which these checks bypass, silences log4j.
    assertEquals("", result.err().replaceAll("log4j:WARN .*\n", ""));
  }

  @Test
  void manyCyclesLeaveOnlyTheBoardAttached() {
    job("ThroughMpi").ranks(3).args(60).run().assertSuccess().assertOut(
        "rank 0: from 2 [2.0, 0.5] sum 6", "rank 2: from 1 [1.0, 0.5] sum 6", "attached 1\n");
  }

  @Test
  void forgottenRequestsHoldNothing() {
    job("Forgetful").ranks(1).run().assertSuccess().assertOut("nothing is held");
  }

  @Test
  void oneRankTalksToItself() {
    job("ThroughMpi").ranks(1).args(2).run().assertSuccess().assertOut("from 0 [0.0, 0.5] sum 1");
  }

  @Test
  void runsFromPlainJavaCommands() {
    List<Result> ranks = job("ThroughMpi").args(3).runByHand();
    ranks.get(0).assertSuccess().assertOut("rank 0: from 1 [1.0, 0.5] sum 3");
    ranks.get(1).assertSuccess().assertOut("rank 1: from 0 [0.0, 0.5] sum 3");
  }

  @Test
  void unknownDeviceIsNamed() {
    Command.java("-cp", CLASS_PATH, "programs.device.WhichDevice", 0, 1, "sysdev")
        .run().assertFailure().assertErr("there is no device \"sysdev\"");
  }

  /** Debian's launcher starts only from a home that has log4j beside the other jars. */
  @Test
  void stockDeviceStillWorksUnderOurSelector(@TempDir Path home) throws Exception {
    Command.of("cp", "-rL", Installation.MPJ_HOME.resolve("lib"),
        Installation.MPJ_HOME.resolve("conf"), home).run().assertSuccess();
    Path log4j = home.resolve("lib/log4j-1.2.jar");
    if (!Files.exists(log4j)) {
      Files.copy(Installation.LOG4J_JAR, log4j);
    }
    Command.java("-jar", home.resolve("lib/starter.jar"), "-np", 2,
        "-cp", Installation.XDEV_JAR + ":" + Installation.PROGRAMS, "programs.device.WhichDevice")
        .env("MPJ_HOME", home.toString()).directory(home)
        .run().assertSuccess().assertOut("xdev.smpdev.SMPDevice chosen by", "sysvdev-xdev.jar");
  }

  private static Job job(String program) {
    return Job.of("programs.device." + program).on(Front.MPJ_EXPRESS);
  }
}
