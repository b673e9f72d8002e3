package sysvdev.test;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import sysvdev.SysV;

/** The other tests are only as good as these checks. */
class HarnessTest {
  @Test
  void capturesStreamsAndStatus() {
    Result result = Command.of("sh", "-c", "cat; echo $WORD >&2; exit 3")
        .stdin("in").env("WORD", "two").run().assertStatus(3);
    assertEquals("in", result.out());
    assertEquals("two\n", result.err());
  }

  @Test
  void failsAtTheDeadline() {
    Command slow = Command.of("sleep", 60).deadline(Duration.ofMillis(100));
    assertTrue(assertThrows(AssertionError.class, slow::run).getMessage().contains("deadline"));
  }

  @Test
  void seesProcessThatLostItsParent() {
    try (Running running = Command.of("sh", "-c", "sleep 60 & echo $!").start()) {
      running.awaitExit();
      long orphan = Long.parseLong(running.out().trim());
      assertTrue(running.processes().stream().anyMatch(process -> process.pid() == orphan));
    }
  }

  @Test
  void seesSegmentLeftBehind() throws Exception {
    ProcessBuilder builder = new ProcessBuilder("ipcmk", "-M", "64", "-p", "0600");
    Footprint footprint = new Footprint(builder);
    Process process = builder.start();
    footprint.follow(process);
    process.onExit().get(60, TimeUnit.SECONDS);
    var left = footprint.segments();
    left.forEach(SysV::shmctlRemove);
    assertEquals(1, left.size());
  }
}
