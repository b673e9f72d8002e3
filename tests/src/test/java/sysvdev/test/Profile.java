package sysvdev.test;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables of {@code --stats}, and the lines of a {@code --trace}. */
public record Profile(String tables, List<String> events) {
  public static Profile of(Result result, Path trace) throws IOException {
    String json = Files.readString(trace);
    assertTrue(json.startsWith("{") && json.endsWith("]}\n"), json);
    return new Profile(result.assertSuccess().err(), json.lines().toList());
  }

  /** Finds the first row of the tables that matches. A space in the pattern stands for several. */
  public Matcher row(String pattern) {
    Matcher row = Pattern.compile("(?m)^ *" + pattern.replace(" ", " +")).matcher(tables);
    assertTrue(row.find(), () -> "no row " + pattern + " in\n" + tables);
    return row;
  }

  public int percentWaiting(int rank) {
    return Integer.parseInt(row(rank + " [\\d.]+ [\\d.]+ (\\d+)%").group(1));
  }

  /** The events of a rank with this name that have all these parts, in which ' stands for ". */
  public List<String> slices(int rank, String name, String... parts) {
    return events.stream()
        .filter(it -> it.contains("\"pid\":" + rank + ","))
        .filter(it -> it.contains("\"name\":\"" + name + '"'))
        .filter(it -> Stream.of(parts).allMatch(part -> it.contains(part.replace('\'', '"'))))
        .toList();
  }

  public void assertSlices(int count, int rank, String name, String... parts) {
    assertEquals(count, slices(rank, name, parts).size(),
        () -> name + List.of(parts) + " among " + slices(rank, name));
  }

  public static double number(String event, String key) {
    return Double.parseDouble(event.replaceAll(".*\"" + key + "\":([\\d.]+).*", "$1"));
  }

  /** Perfetto drops an arrow whose id is no number, or which points into the past. */
  public void assertArrowsAreWhole() {
    Map<Double, Double> starts = arrowTimes("s");
    Map<Double, Double> ends = arrowTimes("f");
    assertFalse(starts.isEmpty());
    assertEquals(starts.keySet(), ends.keySet());
    starts.forEach((id, start) -> assertTrue(start < ends.get(id), () -> "arrow " + id));
  }

  private Map<Double, Double> arrowTimes(String end) {
    return events.stream().filter(it -> it.contains("\"ph\":\"" + end + '"'))
        .collect(Collectors.toMap(it -> number(it, "id"), it -> number(it, "ts")));
  }

  /** Checks the profile of {@code programs.profile.Skewed}. */
  public void assertShowsSkewed() {
    String sum = "[\\d.]+ \\d+% 9 Allreduce programs.profile.Skewed.sum\\(Skewed.java:\\d+\\) ";
    row(sum + "step/left rank 2 ");
    row(sum + "step/right rank 1 ");
    row(".* 2 Recv \\S+relay\\S+ rank 2 ");
    row(".* 3 Finalize \\S+main\\S+ never \"closed\" rank 0 ");
    row(".* 9 step/left [\\d.]+ to [\\d.]+ rank 2$");
    row(".* 9 step/right [\\d.]+ to [\\d.]+ rank 1$");
    assertFalse(tables.contains("before Init"), tables);

    String copy = "'communicator':'clone of COMM_WORLD'";
    String talk = "'source':'programs.profile.Skewed.talk(Skewed.java:";
    assertSlices(1, 1, "Ssend", "'peer':2,", "'tag':7}", "'bytes':8000,", copy, talk);
    assertSlices(1, 2, "Irecv", "'peer':1,", "'tag':7}", copy, talk);
    assertSlices(1, 2, "Wait", "'peer':1,", "'tag':7}", "'bytes':8000,", copy, talk);
    assertSlices(1, 2, "Wait", "'peer':1,", "'tag':8}", "'bytes':", copy, talk);
    assertSlices(1, 0, "Recv", "'peer':1,", "'tag':1}", "'bytes':4,", "'COMM_WORLD'");
    assertSlices(6, 0, "Allreduce", "'communicator':'COMM_WORLD'");
    assertSlices(1, 0, "SharedMemory.sync", "Skewed.main");
    assertSlices(3, 0, "left", "'cat':'phase'");
    assertSlices(1, 0, "never \\\"closed\\\"");
    assertArrowsAreWhole();
  }
}
