package sysvdev.engine;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads the jar's DLL from a copy in the user's own temporary folder. {@code java.io.tmpdir} will
 * not do: where others may write, they could put a junction in the place of any folder on the way.
 *
 * <p>Windows cannot delete a loaded DLL, so each copy's folder is named after its process, and the
 * next one to start deletes those whose process has ended.
 */
final class WindowsCopy {
  private static final String PREFIX = "sysvdev-dll-";
  private static final Pattern FOLDER = Pattern.compile(PREFIX + "(\\d{1,10})-\\d+");

  private WindowsCopy() {}

  static void load(InputStream library, String name) {
    try {
      loadFrom(System.getenv("LOCALAPPDATA"), library, name);
    } catch (IOException | InvalidPathException | UnsatisfiedLinkError e) {
      throw NativeLibrary.failure(
          "sysvdev cannot load its native library from %LOCALAPPDATA%\\Temp (" + e + "). Set"
              + " LOCALAPPDATA to a folder, without quotes, that may hold programs, that only you"
              + " can write, and whose name the system's code page can spell.", e);
    }
  }

  private static void loadFrom(String own, InputStream library, String name) throws IOException {
    if (own == null || !Path.of(own).isAbsolute()) {
      throw new IOException("the variable is " + (own == null ? "not set" : own));
    }
    Path temporary = Path.of(own, "Temp");
    // Some releases of JDK 17 take a link to a folder for a file that is in the way.
    if (!Files.isDirectory(temporary)) {
      Files.createDirectories(temporary);
    }
    deleteUnused(temporary, name);
    String prefix = PREFIX + ProcessHandle.current().pid() + "-";
    Path copy = Files.createTempDirectory(temporary, prefix).resolve(name);
    Files.copy(library, copy);
    System.load(copy.toString());
  }

  private static void deleteUnused(Path temporary, String name) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(temporary, PREFIX + "*")) {
      for (Path folder : folders) {
        Matcher parts = FOLDER.matcher(folder.getFileName().toString());
        if (parts.matches() && ProcessHandle.of(Long.parseLong(parts.group(1))).isEmpty()) {
          delete(folder, name);
        }
      }
    }
  }

  private static void delete(Path folder, String name) {
    try {
      Files.deleteIfExists(folder.resolve(name));
      Files.delete(folder);
    } catch (IOException inUseOrGone) {
      // Another start has deleted it, or will.
    }
  }
}
