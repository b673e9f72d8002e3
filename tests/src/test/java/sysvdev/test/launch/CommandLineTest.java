package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.launch.Launches.REPORTER;
import static sysvdev.test.launch.Launches.count;
import static sysvdev.test.launch.Launches.sortedLines;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

class CommandLineTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Front.class)
  void argumentsArriveUnchangedInEveryCycle(Front front) {
    // The shell makes the bytes of the last word, since this JVM's locale may be unable to.
    Result result = Job.of(REPORTER).on(front).flags("-Dcycles=20")
        .args("a b", "", "'\"$x*", "-np", "@file").env("LC_ALL", "C").command()
        .under("sh", "-c", "exec \"$@\" \"$(printf '\\344\\270\\255')\"", "sh").run();
    String own = "a b, , '\"$x*, -np, @file, \u4e2d]";
    assertEquals(
        List.of("0 of 2 [0, 2, sysvdev, " + own + " [" + own,
            "1 of 2 [1, 2, sysvdev, " + own + " [" + own),
        sortedLines(result.assertSuccess()));
    assertEquals("", result.err());
  }

  @Test
  void multicoreRunsOnMpjExpressToo() {
    Job.of(REPORTER).on(Front.MPJ_EXPRESS).flags("-dev", "multicore").run().assertSuccess()
        .assertOut("0 of 2", "1 of 2");
  }

  /** The usual threshold is 5,000 calls. A class that the launcher does not name has that one. */
  @Test
  void aShortJobDoesNotPayForOptimisingTheApi() throws IOException {
    Path source = Files.writeString(folder.resolve("Steps.java"), """
        import mpi.*;
        public class Steps {
          public static void main(String[] args) {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            int[] cells = new int[2];
            for (int step = 0; step < 7000; step++) {
              Request receive = world.Irecv(cells, 0, 1, MPI.INT, 0, 0);
              world.Send(cells, 1, 1, MPI.INT, 0, 0);
              receive.Wait();
              world.Allreduce(cells, 0, cells, 1, 1, MPI.INT, MPI.SUM);
            }
            MPI.Finalize();
          }
        }
        """);
    String log = Command.sysvrun("-np", 1, "-Xbatch", "-XX:+PrintCompilation", source).run()
        .assertSuccess().assertOut("mpi.Intracomm::Allreduce").out();
    assertEquals(List.of(), log.lines().filter(it -> it.matches(".* 4 +mpi\\..*")).toList());
  }

  @Test
  void theUsersLibraryPathIsKept() {
    Job job = Job.of(REPORTER).ranks(1).flags("-Dshow=java.library.path");
    job.env("LD_LIBRARY_PATH", "/mine").run().assertOut(Installation.LIB + ":/mine:");
    job.flags("-Djava.library.path=/own").run().assertOut(Installation.LIB + ":/own\n");
  }

  @Test
  void aJarRunsInTheWorkingFolder() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, REPORTER);
    new JarOutputStream(Files.newOutputStream(folder.resolve("my app.jar")), manifest).close();
    Path work = Files.createDirectory(folder.resolve("work"));
    Command.sysvrun("-np", 1, "-wdir", "work", "-Dshow=user.dir", "-classpath",
            Installation.PROGRAMS, "-jar", "my app.jar", "x")
        .directory(folder).run().assertSuccess().assertOut("[x] " + work.toRealPath());
  }

  @Test
  void aSourceFileIsCompiledOnceAndLeavesNothing() throws IOException {
    Path source = Files.writeString(folder.resolve("Hello.java"), """
        package my.course;
        class Hello {
          public static void main(String[] args) {
            mpi.MPI.Init(args);
            System.out.println("hello from " + mpi.MPI.COMM_WORLD.Rank());
            mpi.MPI.Finalize();
          }
        }
        """);
    Command command = Command.sysvrun("-np", 2, source).env("TMPDIR", folder.toString());
    assertEquals(List.of("hello from 0", "hello from 1"), sortedLines(command.run()));
    Files.writeString(source, "class Hello { int x }");
    assertEquals(1, count(command.run().assertStatus(2).err(), "Hello.java:1: error"));
    Files.writeString(source, "import xdev.niodev.NIODevice;\nclass Hello {}");
    command.run().assertStatus(2).assertErr("internal classes needs --mpj-home");
    assertEquals(List.of("Hello.java"), List.of(folder.toFile().list()));
  }

  @Test
  void aSourceFileFindsItsPackageAndItsEncodingIsExplained() throws IOException {
    Path course = Files.createDirectories(folder.resolve("my/course"));
    Files.writeString(course.resolve("Words.java"),
        "package my.course; class Words { static String hello = \"hello\"; }");
    String text = """
        package my.course;
        class Hello {
          public static void main(String[] args) {
            System.out.println(Words.hello);
          }
        }
        """;
    Path source = Files.writeString(course.resolve("Hello.java"), text);
    Command command = Command.sysvrun("-np", 1, source);
    assertEquals(List.of("hello"), sortedLines(command.run()));
    Files.writeString(source, (char) 0xfeff + text);
    command.run().assertStatus(2).assertErr("save it as UTF-8 without a byte-order mark");
  }

  @Test
  void aSourceFileIsCompiledWithTheJvmsModules() throws IOException {
    Path source = Files.writeString(folder.resolve("Lanes.java"), """
        class Lanes {
          public static void main(String[] args) {
            System.out.println(jdk.incubator.vector.IntVector.SPECIES_128.length());
          }
        }
        """);
    Command.sysvrun("-np", 1, "--add-modules", "jdk.incubator.vector", "--enable-preview", source)
        .run().assertSuccess().assertOut("4");
  }

  @Test
  void aSignalDuringCompilationLeavesNothing() throws IOException {
    Path source = Files.writeString(folder.resolve("Empty.java"), "class Empty {}");
    try (Running job = Command.sysvrun(source).env("TMPDIR", folder.toString()).start()) {
      job.await("a folder for classes", () -> folder.toFile().list().length > 1);
      job.signal(job.pid(), "TERM");
      job.finish().assertFailure();
    }
    assertEquals(List.of("Empty.java"), List.of(folder.toFile().list()));
  }

  @Test
  void aParentThatIgnoresSigchldChangesNothing() {
    Job.of(REPORTER).command().under("env", "--ignore-signal=CHLD").run().assertSuccess();
  }

  @Test
  void aRankHasTheHeapOfPlainJava() {
    // Above 128 GiB, any flag for a share of the memory would cost the compressed pointers.
    String[] flags = {"-XX:+PrintFlagsFinal", "-XX:+UseSerialGC"};
    List<String> usual = heapSettings(Command.java(List.of(flags), "-version").run());
    assertTrue(usual.size() > 5, usual::toString);
    assertEquals(usual, heapSettings(Job.of(REPORTER).flags(flags).run()));
  }

  private static List<String> heapSettings(Result result) {
    return result.assertSuccess().lines().stream()
        .filter(line -> line.matches(".*(RAM|HeapSize|UseCompressedOops).*"))
        .distinct().sorted().toList();
  }

  @Test
  void npAndDevMayFollowTheProgram() {
    Result result = Command.sysvrun("-Dshow=sysvdev.rank", "-cp", Installation.PROGRAMS, REPORTER,
        "a", "-np", 3, "-dev", "sysvdev", "b").run().assertSuccess();
    assertEquals("2 of 3 [2, 3, sysvdev, a, b] [a, b] 2", sortedLines(result).get(2));
  }

  @Test
  void whatCannotStartIsReportedOnce() {
    assertOneLine(Job.of("Absent").ranks(3), "the class Absent is not on the class path");
    assertOneLine(Job.of("Absent").on(Front.MULTICORE), "the class Absent is not on");
    assertOneLine(Job.of(String.class), "java.lang.String has no method public static void main");
    assertOneLine(Job.of(REPORTER).env("JAVA_HOME", folder.toString()), "has no bin/java");
    assertOneLine(Job.of(REPORTER).flags("-dport", "1"), "-dport is not supported");
    assertOneLine(Job.of(REPORTER).flags("-wdir", "absent"), "-wdir absent: no such folder");
    assertOneLine(Job.of(REPORTER).flags("--mpj-home", folder.toString()), "lib/mpj.jar");
    assertOneLine(Job.of(REPORTER).flags("--trace", folder + "/a/b"), "--trace");
  }

  @Test
  void aMainClassThatNeedsAnInternalClassNamesMpjHome() throws IOException {
    Path source = Files.writeString(folder.resolve("Inside.java"),
        "public class Inside extends xdev.niodev.NIODevice {}");
    Command.of(Installation.JAVA_HOME.resolve("bin/javac"), "-cp", Installation.MPJ_JAR, source)
        .run().assertSuccess();
    assertOneLine(Job.of("Inside").classPath(folder), "--mpj-home");
  }

  @Test
  void itDescribesItself() {
    Command.sysvrun("--help").run().assertSuccess().assertOut("Usage: sysvrun", "--tag-output");
    assertEquals(List.of("sysvrun " + Installation.VERSION),
        Command.sysvrun("--version").run().lines());
    assertEquals(List.of(Installation.BUNDLED_JAR.toString()),
        Command.sysvrun("--print-classpath").run().lines());
  }

  @Test
  void eachRankWaitsForADebuggerOnItsOwnPort() throws IOException {
    int port = twoFreePorts();
    try (Running job = Job.of(REPORTER).flags("-debug", "" + port).start()) {
      job.awaitOut("address: " + port).awaitOut("address: " + (port + 1));
      job.signal(job.pid(), "TERM");
      job.finish().assertStatus(143);
    }
  }

  private static int twoFreePorts() throws IOException {
    for (int attempt = 0; ; attempt++) {
      try (ServerSocket first = new ServerSocket(0)) {
        new ServerSocket(first.getLocalPort() + 1).close();
        return first.getLocalPort();
      } catch (IOException taken) {
        if (attempt == 20) {
          throw taken;
        }
      }
    }
  }

  private static void assertOneLine(Job job, String expected) {
    Result result = job.run().assertFailure().assertErr(expected);
    assertEquals(1, (result.out() + result.err()).lines().count(), result::toString);
  }
}
