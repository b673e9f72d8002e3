package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.launch.Launches.count;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.launch.Traffic;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;

class RecordingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Front.class)
  void statsAndTraceShowTheTraffic(Front front) throws IOException {
    Path file = folder.resolve("trace.json");
    Result result =
        Job.of(Traffic.class).on(front).flags("--stats", "--trace", file.toString()).run();
    assertEquals("", result.assertSuccess().out());
    List<String[]> rows = result.err().lines().map(line -> line.strip().split(" +"))
        .filter(row -> row[0].matches("\\d")).toList();
    assertTrue(Double.parseDouble(rows.get(0)[1]) >= 0.5, () -> "computing: " + result);
    assertTrue(Double.parseDouble(rows.get(1)[2]) > 0, () -> "waiting: " + result);
    long bytes = Long.parseLong(rows.get(2)[2]);
    // MPJ Express adds headers, and messages of its own in Init and Finalize.
    assertTrue(front == Front.MPJ_EXPRESS ? bytes > 3000 : bytes == 3000, result::toString);

    String trace = Files.readString(file);
    assertTrue(trace.startsWith("{") && trace.endsWith("]}\n"), trace);
    assertEquals(arrowIds(trace, "s"), arrowIds(trace, "f"));
    assertTrue(arrowIds(trace, "s").stream().distinct().count() >= 3, trace);
    if (front != Front.MPJ_EXPRESS) {
      assertEquals(3, count(trace, "\"name\":\"Send\""), trace);
      assertEquals(3, count(trace, "\"name\":\"Recv\""), trace);
    }
  }

  /** Only numbers count, since Perfetto drops other arrows. */
  private static List<String> arrowIds(String trace, String phase) {
    return Pattern.compile("\"id\":(\\d+),.*\"ph\":\"" + phase + "\"").matcher(trace).results()
        .map(match -> match.group(1)).sorted().toList();
  }
}
