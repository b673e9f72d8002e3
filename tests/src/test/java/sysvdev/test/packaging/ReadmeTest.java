package sysvdev.test.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Command;
import sysvdev.test.Installation;

/** Runs the README's program with the README's commands. */
class ReadmeTest {
  /** A build cannot run inside the build, so this make only copies what is staged. */
  private static final String PRELUDE = """
      set -eu
      make() { mkdir -p "$HOME/.local" && cp -R "$STAGE/." "$HOME/.local"; }
      """;

  @Test
  void theFirstProgramRunsEveryWay(@TempDir Path folder) throws IOException {
    Path home = Files.createDirectory(folder.resolve("a home"));
    Files.writeString(home.resolve("Sum.java"), blocks("java").get(0));
    List<String> shell = blocks("sh");
    String script = PRELUDE + String.join("", shell.subList(1, shell.size()));
    List<String> printed = Command.of("sh", "-c", script).directory(home)
        .env("HOME", home.toString()).env("STAGE", Installation.STAGE.toString())
        .run().assertSuccess().lines();
    List<String> expected =
        IntStream.range(0, 12).mapToObj(n -> "rank " + n / 3 + ": the ranks add up to 6").toList();
    assertEquals(expected, printed.stream().sorted().toList());
  }

  private static List<String> blocks(String language) throws IOException {
    String readme = Files.readString(Installation.ROOT.resolve("README.md"));
    Pattern block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL);
    return block.matcher(readme).results().map(it -> it.group(1)).toList();
  }
}
