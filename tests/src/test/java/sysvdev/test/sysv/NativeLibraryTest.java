package sysvdev.test.sysv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.sysv.CreateSegments;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;

class NativeLibraryTest {
  @TempDir
  Path folder;

  @Test
  void unpacksFromEitherJarAndLeavesNoFile() {
    for (Path jar : List.of(Installation.BUNDLED_JAR, Installation.XDEV_JAR)) {
      Command.java("-Djava.io.tmpdir=.", "-cp", jar + File.pathSeparator + Installation.PROGRAMS,
          CreateSegments.class.getName(), 1).directory(folder).run().assertSuccess()
          .assertOut(folder + "/sysvdev-", "libsysvdev.so (deleted)");
      assertEquals(0, folder.toFile().list().length);
    }
  }

  @Test
  void prefersTheLibraryPath() {
    load("-Djava.library.path=" + Installation.LIB, "-Djava.io.tmpdir=" + folder.resolve("none"))
        .run().assertSuccess().assertOut("lib/sysvdev/libsysvdev.so\n");
  }

  @Test
  void explainsTemporaryFolderThatIsNoexec() {
    load("-Djava.io.tmpdir=" + folder)
        .under("unshare", "-Urm", "sh", "-c", "mount -t tmpfs -o noexec none \"$0\" && \"$@\"",
            folder.toString())
        .run().assertFailure().assertErr(folder + ", because it is mounted noexec",
            "-Djava.io.tmpdir=DIR");
  }

  @Test
  void explainsTemporaryFolderThatIsMissing() {
    load("-Djava.io.tmpdir=" + folder.resolve("none"))
        .run().assertFailure().assertErr("none, because it cannot be written");
  }

  @Test
  void explainsUnsupportedPlatform() {
    load("-Dos.arch=sparc").run().assertFailure().assertErr("no native library for Linux on sparc");
    load("-Dos.name=Mac OS X").run().assertFailure().assertErr("for Mac OS X on", "make portable");
  }

  @Test
  void refusesLibraryOfAnotherVersion() {
    Path include = Path.of(System.getProperty("java.home"), "include");
    Command.of("cc", "-shared", "-fPIC", "-I", include, "-I", include.resolve("linux"),
        "-o", folder.resolve("libsysvdev.so"),
        Installation.ROOT.resolve("tests/src/test/c/other_version.c")).run().assertSuccess();
    String out = load("-Djava.library.path=" + folder).run().assertFailure()
        .assertErr("the jar is version " + Installation.VERSION, folder + ") is version 0.0.1")
        .out();
    assertFalse(out.contains("shmmax"), out);
  }

  /** The library is the real one, and differs only in its hash. */
  @Test
  void refusesLibraryOfAnotherProtocol() throws Exception {
    Field field = Class.forName("sysvdev.engine.Version").getDeclaredField("PROTOCOL");
    field.setAccessible(true);
    String ours = (String) field.get(null);
    String other = "0".repeat(ours.length());
    String library = Files.readString(Installation.LIB.resolve("libsysvdev.so"), ISO_8859_1);
    Path copy = folder.resolve("libsysvdev.so");
    Files.writeString(copy, library, ISO_8859_1);
    load("-Djava.library.path=" + folder).run().assertSuccess().assertOut(copy.toString());
    Files.writeString(copy, library.replace(ours, other), ISO_8859_1);
    String out = load("-Djava.library.path=" + folder).run().assertFailure()
        .assertErr("the jar uses protocol " + ours, folder + ") uses protocol " + other,
            "Install both from one build")
        .out();
    assertFalse(out.contains("shmmax"), out);
  }

  @Test
  void passesOverLibraryThatDoesNotLoad() throws Exception {
    Files.writeString(folder.resolve("libsysvdev.so"), "");
    load("-Djava.library.path=" + folder).run().assertSuccess().assertOut("(deleted)");
  }

  private static Command load(String... options) {
    return Command.java(List.of(options),
        "-cp", Installation.classPath(Front.BUNDLED, Installation.PROGRAMS),
        CreateSegments.class.getName(), 1);
  }
}
