package sysvdev.test.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Installation;
import sysvdev.test.Job;

/** Runs the tutorial's programs as they stand in the page, and expects the output that it shows. */
class TutorialTest {
  private static final Pattern PROGRAM =
      Pattern.compile("```java\n(.*?public class (\\w+).*?)```", Pattern.DOTALL);

  /** A command, and the lines up to the next one. */
  private static final Pattern RUN =
      Pattern.compile("^\\$ sysvrun -np (\\d+) (\\w+)\\.java\n([^$`]*)", Pattern.MULTILINE);

  @Test
  void everyProgramPrintsWhatThePageShows(@TempDir Path folder) throws IOException {
    String page = Files.readString(Installation.ROOT.resolve("docs/tutorial.md"));
    List<String> javac = new ArrayList<>(List.of("-cp", Installation.BUNDLED_JAR.toString()));
    List<String> names = new ArrayList<>();
    for (MatchResult program : PROGRAM.matcher(page).results().toList()) {
      names.add(program.group(2));
      Path source = folder.resolve(program.group(2) + ".java");
      javac.add(Files.writeString(source, program.group(1)).toString());
    }
    assertEquals(page.split("```java").length - 1, names.size(), "a block is no whole program");
    assertEquals(0, ToolProvider.findFirst("javac").get()
        .run(System.out, System.err, javac.toArray(String[]::new)));

    List<MatchResult> runs = RUN.matcher(page).results().toList();
    assertEquals(names, runs.stream().map(run -> run.group(2)).distinct().toList());
    assertTrue(names.contains("Plate"), names::toString);
    for (MatchResult run : runs) {
      Job job = Job.of(run.group(2)).classPath(folder).ranks(Integer.parseInt(run.group(1)));
      // The page shows an ellipsis for a time.
      assertLinesMatch(
          run.group(3).lines().sorted()
              .map(line -> Pattern.quote(line).replace("…", "\\E[0-9.]+\\Q")).toList(),
          job.run().assertSuccess().lines().stream().sorted().toList());
    }
  }
}
