package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.launch.Descriptors;
import programs.launch.Talker;
import programs.launch.Turns;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;

class OutputTest {
  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MULTICORE"})
  void linesStayWholeAndOnlyRankZeroReads(Front front) {
    Result result = Job.of(Talker.class).ranks(3).on(front).flags("--tag-output").args("lines")
        .stdin("typed\n").run().assertSuccess();
    assertEquals(3 * (Talker.LINES + 2), result.lines().size());
    for (int rank = 0; rank < 3; rank++) {
      String tag = "[" + rank + "] ";
      List<String> expected = new ArrayList<>();
      for (int line = 0; line < Talker.LINES; line++) {
        expected.add(tag + Integer.toString(rank).repeat(line * line + 1));
      }
      expected.addAll(List.of(tag, tag + "unfinished"));
      assertEquals(expected, result.lines().stream().filter(it -> it.startsWith(tag)).toList());
      result.assertErr(tag + "java.lang.Exception: read " + (rank == 0 ? "typed" : "null"));
    }
  }

  @ParameterizedTest
  @EnumSource(Front.class)
  void linesComeOutInTheOrderOfTheMessagesBetweenThem(Front front) {
    String slowReader = "\"$@\" 2>&1 | { read -r; echo \"$REPLY\"; sleep 0.2; cat; }";
    Result result = Job.of(Turns.class).ranks(3).on(front).flags("--tag-output").args("err")
        .command().under("bash", "-c", slowReader, "bash").run();
    assertEquals(Turns.LINES, result.lines().size(), result::toString);
    List<String> lines = result.lines();
    for (int turn = 0; turn < Turns.LINES; turn++) {
      assertEquals("[" + turn % 3 + "] " + Turns.line(turn), lines.get(turn));
    }
  }

  @Test
  void soTheyDoWhenRankZeroIsTheLauncher() {
    List<String> lines =
        Launches.java("-Dsysvdev.np=3", Turns.class.getName()).run().assertSuccess().lines();
    assertEquals(Turns.LINES, lines.size());
    for (int turn = 0; turn < Turns.LINES; turn++) {
      assertEquals(Turns.line(turn), lines.get(turn));
    }
  }

  @Test
  void nativeWritesKeepTheirPlaceAndAKillLosesNothing() {
    StringBuilder expected = new StringBuilder();
    for (int line = 0; line < Descriptors.LINES; line++) {
      expected.append(line).append('\n');
    }
    assertEquals(expected + "child\nlast words",
        Job.of(Descriptors.class).ranks(1).args("mixed").run().assertStatus(137).out());
  }

  @Test
  void aLargePipeIsEmptiedAtTheEnd(@TempDir Path folder) {
    Path done = folder.resolve("done");
    String lateReader = "\"$@\" | { until [ -e \"$0\" ]; do sleep 0.1; done; sleep 1; wc -l; }";
    Result result = Job.of(Descriptors.class).ranks(1).args("large", done).command()
        .under("bash", "-c", lateReader, done.toString()).run();
    assertEquals(Descriptors.LINES + "\n", result.out() + result.err());
  }

  @Test
  void aChildThatKeepsWritingDoesNotHoldTheLauncher() {
    Job.of(Descriptors.class).ranks(1).args("child").command()
        .under("bash", "-c", "\"$@\" > /dev/null", "bash").run().assertSuccess().assertErr("done");
  }

  @Test
  void aReaderThatLeavesEndsTheJobQuietly() {
    Result result = endless("\"$@\" | head -n 2; exit ${PIPESTATUS[0]}").assertStatus(141);
    assertEquals("y\ny\n", result.out() + result.err());
  }

  @Test
  void outputThatCannotBeWrittenFailsTheJob() {
    endless("\"$@\" > /dev/full").assertStatus(1).assertErr("cannot write the job's output");
  }

  private static Result endless(String script) {
    return Job.of(Talker.class).args("endless").command().under("bash", "-c", script, "bash").run();
  }
}
