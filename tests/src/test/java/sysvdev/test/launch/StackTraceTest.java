package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.launch.Launches.count;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Mistakes;
import sysvdev.engine.Internals;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** What a job prints when its ranks throw. */
class StackTraceTest {
  private static final String MAIN = "\tat programs.launch.Mistakes.main\\(Mistakes.java:\\d+\\)";
  private static final String INPUT = "only rank 0 has the standard input";

  @ParameterizedTest
  @CsvSource({"BUNDLED, rank", "MULTICORE, rank", "MPJ_EXPRESS, index"})
  void ranksThatFailAlikePrintOneTrace(Front front, String mistake) {
    assertOneTrace(job(mistake).on(front).run());
  }

  @Test
  void soTheyDoWithoutALauncher() {
    assertOneTrace(Launches.java("-Dsysvdev.np=3", Mistakes.class.getName(), "rank").run());
  }

  @Test
  void ranksThatFailDifferentlyAreAllSeen() {
    Result result = job("two").ranks(4).run().assertStatus(1).assertErr(
        "\"main\" java.lang.ArithmeticException", "\"main\" java.lang.ArrayIndexOutOfBounds",
        "sysvrun: rank 1 threw", "sysvrun: rank 2 threw");
    assertEquals(1, count(result.err(), "sysvdev: rank"), result::toString);
    assertEquals(1, count(result.err(), "failed in the same way"), result::toString);
    assertEquals(0, count(result.err(), INPUT), result::toString);
  }

  @Test
  void aCollectiveThatDisagreesIsOneMistake() {
    assertOneTrace(job("mismatch").run());
  }

  @Test
  void longTracesStayInOnePiece() {
    Result result = job("deep").flags("--tag-output").run().assertStatus(1);
    List<String> tags = result.err().lines().filter(line -> line.startsWith("["))
        .map(line -> line.substring(0, 3)).toList();
    assertEquals(3 * 603, tags.size(), result::toString);
    for (int line = 0; line < tags.size(); line++) {
      assertEquals(tags.get(line - line % 603), tags.get(line));
    }
  }

  @Test
  void ranksStartedByHandEachSayWhy() {
    for (Result result : job("rank").ranks(2).runByHand()) {
      assertLinesMatch(List.of("Exception in thread .*: Send: .*", MAIN),
          result.assertStatus(1).err().lines().toList());
    }
  }

  @Test
  void aProgramsOwnHandlerAndLogsGetEveryException(@TempDir Path folder) throws IOException {
    assertEquals(3, count(job("handler").run().assertStatus(1).out(), "handled"));
    job("log").args(folder).run().assertStatus(1);
    for (String rank : List.of("0", "1", "2")) {
      assertTrue(Files.readString(folder.resolve(rank)).contains("ArrayIndexOutOfBounds"));
    }
  }

  @ParameterizedTest
  @CsvSource({"BUNDLED, scanner, 1", "MULTICORE, line, 1", "BUNDLED, quit, 1",
    "BUNDLED, innocent, 0"})
  void aRankThatFailsOnItsEmptyInputIsTold(Front front, String mistake, int lines) {
    Result result = job(mistake).on(front).stdin("5\n").run().assertFailure();
    assertEquals(lines, count(result.err(), INPUT), result::toString);
  }

  @Test
  void aMissingInternalClassNamesTheRemedy() {
    Result result = job("xdev.niodev.NIODevice").run().assertStatus(1);
    assertEquals(1, count(result.err(), "--mpj-home"), result::toString);
    for (Throwable error : List.of(new NoClassDefFoundError("mpi/PureIntracomm"),
        new RuntimeException(new ClassNotFoundException("runtime.starter.MPJRun")),
        new NoSuchMethodError("'void mpjbuf.Buffer.absent()'"))) {
      assertTrue(Internals.advice(error).contains("--mpj-home"), error::toString);
    }
    for (String name : List.of("mpi/Summary", "my/xdev/Tool", "runtime/Mine", "org/junit/Test")) {
      assertEquals("", Internals.advice(new NoClassDefFoundError(name)));
    }
  }

  private static Job job(String mistake) {
    return Job.of(Mistakes.class).ranks(3).args(mistake);
  }

  private static void assertOneTrace(Result result) {
    assertLinesMatch(
        List.of("Exception in thread .*", MAIN,
            "sysvrun: ranks \\d, \\d failed in the same way as rank \\d",
            "sysvrun: rank \\d threw .*"),
        result.assertStatus(1).err().lines().toList(), result::toString);
  }
}
