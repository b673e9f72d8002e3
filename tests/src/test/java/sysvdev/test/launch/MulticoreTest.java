package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.launch.Launches.sortedLines;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Crowd;
import programs.launch.OwnJvm;
import programs.launch.Stuck;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** Ranks that are threads behave like ranks that are JVMs. */
class MulticoreTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"BUNDLED, sealed", "MULTICORE, sealed", "MULTICORE, open"})
  void aRankHasItsOwnStreamsHooksAndPackages(Front front, String seal) throws IOException {
    String first = seal.equals("sealed") ? sealedJar() + File.pathSeparator : "";
    Result result = Job.of(OwnJvm.class).on(front).classPath(first + Installation.PROGRAMS)
        .flags("--tag-output").args(seal).run().assertSuccess()
        .assertErr("[0] java.lang.Error: passed on by 0", "[1] java.lang.Error: passed on by 1");
    assertEquals(List.of("[0] the hook of rank 1 ran"), result.lines());
    assertEquals(2, result.err().lines().count(), result::toString);
  }

  @Test
  void aSignalRunsEveryRanksHooks() {
    try (Running job = Job.of(Stuck.class).on(Front.MULTICORE).args("hooked").start()) {
      Launches.pidOf(job, 0);
      Launches.pidOf(job, 1);
      job.signal(job.pid(), "TERM");
      job.finish().assertStatus(143).assertOut("hook of rank 0", "hook of rank 1");
    }
  }

  /** It is compiled against an outline of JDK 25's {@code IO}, so that any JDK can run the test. */
  @Test
  void onlyRankZeroReadsLines() throws IOException {
    Path source = Files.writeString(folder.resolve("Lines.java"), """
        import mpi.MPI;

        public class Lines {
          public static void main(String[] args) {
            MPI.Init(args);
            int rank = MPI.COMM_WORLD.Rank();
            for (int turn : new int[] {1, 0, 1, 0}) {
              if (turn == rank) {
                System.out.println(java.lang.IO.readln(rank + " read "));
              }
              MPI.COMM_WORLD.Barrier();
            }
            MPI.Finalize();
          }
        }
        """);
    Path base = Files.createDirectories(folder.resolve("base/java/lang"));
    Files.writeString(base.resolve("IO.java"), """
        package java.lang;

        public class IO {
          public static native String readln(String prompt);
        }
        """);
    Path stub = folder.resolve("stub");
    javac("--patch-module", "java.base=" + folder.resolve("base"), "-d", stub,
        base.resolve("IO.java"));
    javac("--patch-module", "java.base=" + stub, "-cp", Installation.BUNDLED_JAR, source);
    Result result =
        Job.of("Lines").classPath(folder).on(Front.MULTICORE).stdin("a\nb\n").run().assertSuccess();
    assertEquals(List.of("0 read a", "0 read b", "1 read null", "1 read null"),
        sortedLines(result));
  }

  @Test
  void hundredsOfRanksMapEachSegmentOnce() {
    runCrowd(260);
  }

  @Test
  @Tag("soak")
  void theMostRanksMapEachSegmentOnce() {
    runCrowd(1024);
  }

  private static void runCrowd(int ranks) {
    Result result = Job.of(Crowd.class).ranks(ranks).on(Front.MULTICORE)
        .deadline(Duration.ofMinutes(5)).run().assertSuccess()
        .assertOut("sum " + ranks * (ranks - 1) / 2 + ", " + (ranks + 1) + " mappings");
    assertEquals(1, result.err().lines().count(), result::toString);
  }

  private static void javac(Object... words) {
    String[] arguments = Stream.of(words).map(String::valueOf).toArray(String[]::new);
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments));
  }

  private Path sealedJar() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.SEALED, "true");
    Path jar = folder.resolve("sealed.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      for (String name : List.of("Marked.class", "package-info.class")) {
        out.putNextEntry(new JarEntry("programs/launch/marked/" + name));
        try (InputStream in = OwnJvm.class.getResourceAsStream("marked/" + name)) {
          in.transferTo(out);
        }
      }
    }
    return jar;
  }
}
