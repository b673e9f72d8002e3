package sysvdev.test.launch;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** What the tests of launching share. */
final class Launches {
  static final String REPORTER = "programs.launch.Reporter";

  private Launches() {}

  /** Plain {@code java} with the bundled jar. */
  static Command java(Object... words) {
    return Command.java(
        "-cp", Installation.classPath(Front.BUNDLED, Installation.PROGRAMS), List.of(words));
  }

  /** Waits until the rank has printed its pid. */
  static long pidOf(Running job, int rank) {
    Pattern line = Pattern.compile("rank " + rank + " has pid (\\d+)\\.");
    job.await("the pid of rank " + rank, () -> line.matcher(job.out()).find());
    Matcher found = line.matcher(job.out());
    return Long.parseLong(found.results().findFirst().orElseThrow().group(1));
  }

  static long count(String text, String part) {
    return Pattern.compile(part, Pattern.LITERAL).matcher(text).results().count();
  }

  static List<String> sortedLines(Result result) {
    return result.lines().stream().sorted().toList();
  }
}
