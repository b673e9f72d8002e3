package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.Installation.JAVA;
import static sysvdev.test.Installation.OWN_MPJ_HOME;
import static sysvdev.test.Installation.PROGRAMS;
import static sysvdev.test.launch.Launches.REPORTER;
import static sysvdev.test.launch.Launches.pidOf;
import static sysvdev.test.launch.Launches.sortedLines;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Failing;
import programs.launch.Gate;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** {@code java -jar sysvdev.jar} with the jar alone, and the starter of {@code MPJ_HOME}. */
class StarterTest {
  private static final List<String> TWO_RANKS =
      List.of("0 of 2 [0, 2, sysvdev] []", "1 of 2 [1, 2, sysvdev] []");

  @TempDir Path folder;
  @TempDir Path temporary;
  private Path jar;

  @BeforeEach
  void copyTheJar() throws IOException {
    jar = Files.copy(Installation.BUNDLED_JAR, folder.resolve("the jar.jar"));
  }

  @AfterEach
  void nothingIsLeft() {
    assertEquals(List.of(), List.of(temporary.toFile().list()));
  }

  @Test
  void ranksGetTheTypedBytesAndTheJarsJava() {
    Result result = starter("-Dshow=java.home", "-cp", PROGRAMS, REPORTER, "-np", 1, "", "a b")
        .env("LC_ALL", "C").env("JAVA_HOME", folder.toString())
        .under("sh", "-c", "exec \"$@\" \"$(printf '\\344\\270\\255')\"", "sh").run();
    result.assertSuccess().assertOut("0 of 1", " [, a b, \u4e2d] /");
    assertEquals("", result.err());
  }

  @Test
  void aSourceFileReadsItsInputInMulticore() throws IOException {
    Path source = Files.writeString(folder.resolve("Echo.java"), """
        class Echo {
          public static void main(String[] args) throws Exception {
            mpi.MPI.Init(args);
            System.out.println(args[0] + ":" + new String(System.in.readAllBytes()));
            mpi.MPI.Finalize();
          }
        }
        """);
    Result result = starter("-np", 2, "-dev", "multicore", source).stdin("typed").run();
    assertEquals(List.of("0:typed", "1:"), sortedLines(result.assertSuccess()));
  }

  @Test
  void statusesAreThoseOfSysvrun() {
    starter("--help").run().assertSuccess().assertOut("Usage: sysvrun");
    starter("-np", 0, "Main").run().assertStatus(2).assertErr("-np takes");
    starter("-np", 2, "-cp", PROGRAMS, Failing.class.getName(), "exit").run().assertStatus(3);
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143", "KILL, 137"})
  void theRanksEndWithTheLauncher(String signal, int status) {
    try (Running job =
        starter("-np", 2, "-cp", PROGRAMS, Gate.class.getName(), folder.resolve("never")).start()) {
      pidOf(job, 0);
      pidOf(job, 1);
      job.signal(job.pid(), signal);
      job.finish().assertStatus(status);
    }
  }

  @Test
  void anIdeStartsAJobFromMpjHome() {
    Path starter = OWN_MPJ_HOME.resolve("lib/starter.jar");
    String classPath = PROGRAMS + ":" + OWN_MPJ_HOME.resolve("lib/mpj.jar");
    assertEquals(TWO_RANKS, sortedLines(Command.of(JAVA, "-jar", starter, "-np", 2,
        "-Dfile.encoding=UTF-8", "-classpath", classPath, REPORTER).run().assertSuccess()));
    assertEquals(TWO_RANKS, sortedLines(Command.java("-cp", starter + ":" + classPath,
        "runtime.starter.MPJRun", "-np", 2, REPORTER).run().assertSuccess()));
  }

  @Test
  void theOwnMpjHomeMeansTheBundledPackage() {
    assertEquals(List.of(Installation.BUNDLED_JAR.toString()),
        Command.sysvrun("--mpj-home", OWN_MPJ_HOME, "--print-classpath").run().lines());
  }

  private Command starter(Object... words) {
    String tmpdir = "-Djava.io.tmpdir=" + temporary;
    return Command.of(JAVA, tmpdir, "-jar", jar, tmpdir, Installation.JVM_OPTIONS, List.of(words))
        .env("TMPDIR", temporary.toString());
  }
}
