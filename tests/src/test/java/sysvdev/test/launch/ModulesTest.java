package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.launch.Launches.sortedLines;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Result;

/** {@code sysvrun -m}, with a module that exports and opens nothing. */
class ModulesTest {
  private static final Path OWN_MPJ_JAR = Installation.OWN_MPJ_HOME.resolve("lib/mpj.jar");
  private static final String MAIN = """
      package inner;

      import mpi.MPI;

      public class Main implements Runnable, java.io.Serializable {
        static int runs;

        public void run() {
          runs++;
        }

        public static void main(String[] args) throws Exception {
          String word = MPI.Init(args)[0];
          if (word.equals("throw")) {
            throw new IllegalStateException("deliberate");
          }
          Module module = Main.class.getModule();
          java.util.ServiceLoader.load(module.getLayer(), Runnable.class).forEach(Runnable::run);
          Object[] sent = {new Main()};
          MPI.COMM_WORLD.Bcast(sent, 0, 1, MPI.OBJECT, 0);
          ((Main) sent[0]).run();
          byte[] text = Main.class.getResourceAsStream("text").readAllBytes();
          System.out.println(
              MPI.COMM_WORLD.Rank() + " " + module + " " + runs + " " + new String(text) + word);
          MPI.Finalize();
        }
      }
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void compile() throws IOException {
    compile("sysvdev", Installation.BUNDLED_JAR);
    compile("mpj", OWN_MPJ_JAR);
  }

  private static void compile(String library, Path jar) throws IOException {
    Path descriptor = Files.writeString(folder.resolve("module-info.java"), "module app { requires "
        + library + "; uses Runnable; provides Runnable with inner.Main; }");
    Path classes = folder.resolve(library).resolve("app");
    tool("javac", "-p", jar, "-d", classes, descriptor,
        Files.writeString(folder.resolve("Main.java"), MAIN));
    Files.writeString(classes.resolve("inner/text"), "resource ");
    tool("jar", "-cfe", folder.resolve(library + "-app.jar"), "inner.Main", "-C", classes, ".");
  }

  @ParameterizedTest
  @EnumSource(Front.class)
  void eachRankHasTheModuleToItself(Front front) {
    String jar = front == Front.MPJ_EXPRESS ? "mpj-app.jar" : "sysvdev-app.jar";
    assertRuns(run(front.flags(), "-p", jar, "--module=app", "x"));
  }

  @Test
  void aModulePathMayHoldTheLibrary() {
    assertRuns(run("-p", "sysvdev:" + Installation.BUNDLED_JAR, "-m", "app/inner.Main", "x"));
    assertRuns(run("-p", "mpj:" + Installation.MPJ_JAR, "-m", "app/inner.Main", "x"));
  }

  @Test
  void failuresAreExplained() {
    run("-p", "sysvdev", "-m", "app", "x").assertStatus(1).assertErr("write -m app/CLASS");
    run("-m", "app", "x").assertStatus(2).assertErr("put -p PATH before it");
    run("-p", "sysvdev-app.jar", "-m", "app", "throw").assertStatus(1)
        .assertErr("threw java.lang.IllegalStateException: deliberate");
  }

  private static Result run(Object... words) {
    return Command.sysvrun("-np", 2, List.of(words)).directory(folder).run();
  }

  private static void assertRuns(Result result) {
    assertEquals(List.of("0 module app 2 resource x", "1 module app 2 resource x"),
        sortedLines(result.assertSuccess()));
    assertEquals("", result.err());
  }

  private static void tool(String name, Object... words) {
    String[] texts = List.of(words).stream().map(Object::toString).toArray(String[]::new);
    assertEquals(0, ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, texts));
  }
}
