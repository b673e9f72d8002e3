package sysvdev.test.ports;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import sysvdev.test.Command;
import sysvdev.test.Installation;

/** The portable jar on a Windows JDK under Wine. */
@Tag("ports")
class WineTest extends ThreadChecks {
  private static final Path JDK = TOOLS.resolve("windows/Library/lib/jvm");

  private Command wine(Object... words) {
    return Command.of("wine", List.of(words)).env("JAVA_HOME", spell(JDK)).env("LC_ALL", "C.UTF-8")
        .deadline(DEADLINE);
  }

  @Override
  Command java(Object... words) {
    return wine(JDK.resolve("bin/java.exe"), List.of(words));
  }

  @Override
  Path jar() {
    return PORTABLE.resolve("sysvdev.jar");
  }

  @Override
  String spell(Object path) {
    return Arrays.stream(path.toString().split(":"))
        .map(entry -> "Z:" + entry.replace('/', '\\')).collect(Collectors.joining(";"));
  }

  /** The shell spells the name, which this JVM could not in the C locale. */
  @Test
  void mpjrunTakesSpacesAndAccents() {
    String script = """
        home=$(printf 'J\\303\\274rgen M\\303\\274ller') && cp -R "$0" "$home" && cp "$1" "$home" &&
        printf '@set LOCALAPPDATA=%%MPJ_HOME%%\\r\\n' >run.bat &&
        printf '@"%%MPJ_HOME%%\\\\bin\\\\mpjrun.bat" -np 2 %%*\\r\\n' >>run.bat &&
        export MPJ_HOME="$2\\\\$home" && wine cmd /c run.bat "$home\\\\Hello.java" &&
        wine cmd /c run.bat -cp "$MPJ_HOME;$3" "$4" exit 1 "$home"
        """;
    Command.of("sh", "-c", script, PORTABLE.resolve("mpj"),
            Installation.ROOT.resolve("java/examples/src/main/java/Hello.java"), spell(folder),
            spell(Installation.PROGRAMS), OUTCOMES)
        .env("JAVA_HOME", spell(JDK)).env("LC_ALL", "C.UTF-8").directory(folder).run()
        .assertStatus(3).assertOut("Hello from rank 1 of 2", "[exit, 1, J#252rgen M#252ller]");
  }

  @Test
  void everyRankGetsTheFilesOfAPattern() throws IOException {
    Files.createFile(folder.resolve("a.txt"));
    direct("-Dsysvdev.np=2", OUTCOMES, "finalize", 0, "*.txt").directory(folder).run()
        .assertSuccess().assertOut("0 of 2 [finalize, 0, a.txt]", "1 of 2 [finalize, 0, a.txt]");
  }

  @Test
  void copiesOfTheLibraryDoNotPileUpAndNoOtherIsLoaded() throws IOException {
    Files.copy(JDK.resolve("bin/zip.dll"), folder.resolve("sysvdev.dll"));
    Path shared = Files.createDirectory(folder.resolve("shared"));
    for (int run = 0; run < 3; run++) {
      helloWith(spell(folder.resolve("own")), shared).run().assertSuccess();
    }
    assertEquals(1, folder.resolve("own/Temp").toFile().list().length);
    assertEquals(0, shared.toFile().list().length);
  }

  @Test
  void withoutAFolderOfTheUsersNoSharedOneIsTaken() throws IOException {
    Path shared = Files.createDirectory(folder.resolve("shared"));
    for (String unusable : List.of("", "relative", '"' + spell(folder) + '"')) {
      helloWith(unusable, shared).run().assertStatus(1).assertErr("Set LOCALAPPDATA to a folder");
    }
    assertEquals(0, shared.toFile().list().length);
  }

  /** Wine sets these variables, so a batch file changes them. PerfData would go into TEMP. */
  private Command helloWith(String localAppData, Path temporary) throws IOException {
    Files.writeString(folder.resolve("run.bat"), String.join("\r\n",
        "@set LOCALAPPDATA=" + localAppData, "@set TMP=" + spell(temporary),
        "@set TEMP=" + spell(temporary), "@%*", ""));
    return wine("cmd", "/c", "run.bat", spell(JDK.resolve("bin/java.exe")), "-Dsysvdev.np=1",
        "-XX:-UsePerfData", "-cp", spell(jar() + ":" + Installation.PROGRAMS), "Hello")
        .directory(folder);
  }
}
