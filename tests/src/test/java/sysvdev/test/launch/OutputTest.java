package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.launch.Talker;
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
