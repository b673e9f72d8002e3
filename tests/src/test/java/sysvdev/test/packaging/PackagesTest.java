package sysvdev.test.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.Installation.ROOT;
import static sysvdev.test.Installation.VERSION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.jar.JarFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Result;

/** Jobs run from each kind of package, in a folder with a space in its name. */
class PackagesTest {
  private static final Path HELLO = ROOT.resolve("java/examples/src/main/java/Hello.java");
  private static final Path CONSUMERS = ROOT.resolve("tests/consumers");

  private Path folder;

  @BeforeEach
  void makeFolder(@TempDir Path parent) throws IOException {
    folder = Files.createDirectory(parent.resolve("my work"));
  }

  @Test
  void tarballRunsAfterMovingAndThroughLink() throws IOException {
    run(Command.of("tar", "xzf", Installation.TARBALL));
    Path moved = Files.move(folder.resolve("sysvdev-" + VERSION), folder.resolve("moved here"));
    assertTrue(Files.exists(moved.resolve("share/doc/sysvdev/docs/install.md")));
    Path javadoc = moved.resolve("share/doc/sysvdev/javadoc");
    assertTrue(Files.readString(javadoc.resolve("mpj/mpi/Intracomm.html")).contains("Iallreduce"));
    assertTrue(Files.readString(javadoc.resolve("openmpi/mpi/Comm.html")).contains("allReduce"));
    runsHello(Files.createSymbolicLink(folder.resolve("link"), moved.resolve("bin/sysvrun")));

    Path home = moved.resolve("lib/sysvdev/mpj");
    run(Command.of(Installation.JAVA_HOME.resolve("bin/javac"), "-cp", home.resolve("lib/mpj.jar"),
        "-d", ".", HELLO));
    Path link = Files.createSymbolicLink(folder.resolve("mpjrun"), home.resolve("bin/mpjrun.sh"));
    assertFourGreet(run(Command.of(link, "-np", 4, "Hello")));
    Path alone = Files.move(home, folder.resolve("mpj alone"));
    assertFourGreet(run(Command.of(alone.resolve("bin/mpjrun.sh"), "Hello", "-np", 4)));
  }

  @Test
  void manualShowsWhatTheConsumersUse() throws IOException {
    String manual = Files.readString(ROOT.resolve("docs/install.md"));
    String gradle = Files.readString(CONSUMERS.resolve("gradle/build.gradle"));
    String pom = Files.readString(CONSUMERS.resolve("maven/pom.xml"));
    String dependency = pom.split(" *</?dependencies>\n")[1].indent(-4);
    assertTrue(manual.contains(gradle) && gradle.contains(":" + VERSION), gradle);
    assertTrue(manual.contains(dependency) && dependency.contains(VERSION), dependency);
  }

  /** Builds the last commit, not the working tree. */
  @Test
  @Tag("soak")
  void installationAndArtifactsOutliveTheirCheckout() throws IOException {
    Path clone = folder.resolve("clone");
    Path repository = Files.createDirectory(folder.resolveSibling("repository"));
    String local = "-Dmaven.repo.local=" + repository;
    run(Command.of("git", "clone", "-q", ROOT.toUri(), clone));
    run(Command.of("make", "-C", clone, "install", "publish", "PREFIX=" + folder.resolve("opt"))
        .env("GRADLE_OPTS", "-Dorg.gradle.daemon=false " + local));
    run(Command.of("rm", "-rf", clone));
    runsHello(folder.resolve("opt/bin/sysvrun"));

    String artifact = repository.resolve("sysvdev/sysvdev/" + VERSION + "/sysvdev-") + VERSION;
    for (var part : Map.of("sources", "sysvdev/SysV.java", "javadoc", "mpi/MPI.html").entrySet()) {
      try (JarFile jar = new JarFile(artifact + "-" + part.getKey() + ".jar")) {
        assertNotNull(jar.getEntry(part.getValue()), part::toString);
      }
    }
    assertFourGreet(run(Command.of(
        Installation.GRADLE, "-q", "--no-daemon", local, "-p", consumer("gradle"), "run")));
    run(Command.of("mvn", "-q", "-B", local, "-f", consumer("maven"), "compile"));
    assertFourGreet(run(
        Command.java("-Dsysvdev.np=4", "-cp", artifact + ".jar:maven/target/classes", "Hello")));
  }

  private void runsHello(Path sysvrun) {
    String jar = run(Command.of(sysvrun, "--print-classpath")).out().strip();
    assertTrue(jar.startsWith(folder.toString()), jar);
    // Classes compiled against MPJ Express run on every front.
    for (Object api : new Object[] {jar, Installation.MPJ_JAR}) {
      run(Command.of(Installation.JAVA_HOME.resolve("bin/javac"), "-cp", api, "-d", "out", HELLO));
      Front front = api == jar ? Front.BUNDLED : Front.MPJ_EXPRESS;
      assertFourGreet(run(Command.of(sysvrun, front.flags(), "-np", 4, "-cp", "out", "Hello")));
    }
  }

  private Path consumer(String tool) throws IOException {
    run(Command.of("cp", "-R", CONSUMERS.resolve(tool), folder));
    Path sources = Files.createDirectories(folder.resolve(tool).resolve("src/main/java"));
    Files.copy(HELLO, sources.resolve("Hello.java"));
    return folder.resolve(tool);
  }

  private Result run(Command command) {
    return command.directory(folder).deadline(Duration.ofMinutes(15)).run().assertSuccess();
  }

  private static void assertFourGreet(Result result) {
    long greetings = result.lines().stream().filter(it -> it.contains(" of 4")).distinct().count();
    assertEquals(4, greetings, result::toString);
  }
}
