package sysvdev.engine;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads the jar's DLL from a copy. Windows cannot delete a loaded DLL, so each copy's folder is
 * named after its process, and the next one to start deletes those whose process has ended.
 */
final class WindowsCopy {
  private static final Pattern FOLDER = Pattern.compile("sysvdev-dll-(\\d{1,10})-\\d+");

  private WindowsCopy() {}

  static void load(byte[] library, Path temporary, String name) throws IOException {
    deleteUnused(temporary, name);
    String prefix = "sysvdev-dll-" + ProcessHandle.current().pid() + "-";
    Path copy = Files.createTempDirectory(temporary, prefix).resolve(name);
    Files.write(copy, library, StandardOpenOption.CREATE_NEW);
    // Others may be allowed into the temporary folder. While the file is open so, nobody can change
    // it, replace it or rename a folder above it, and so what has been compared is what is loaded.
    try (FileChannel held = FileChannel.open(copy, forReadersOnly())) {
      if (!Arrays.equals(library, Channels.newInputStream(held).readAllBytes())) {
        throw new IOException("somebody else has changed " + copy);
      }
      System.load(copy.toString());
    }
  }

  /** Naming the JDK's own class of options would bring a warning that cannot be suppressed. */
  private static Set<OpenOption> forReadersOnly() throws IOException {
    Set<OpenOption> options = new HashSet<>(Set.of(StandardOpenOption.READ));
    try {
      Class<?> extended = Class.forName("com.sun.nio.file.ExtendedOpenOption");
      options.add((OpenOption) extended.getField("NOSHARE_WRITE").get(null));
      options.add((OpenOption) extended.getField("NOSHARE_DELETE").get(null));
    } catch (ReflectiveOperationException e) {
      throw new IOException("this JVM needs --add-modules jdk.unsupported to lock a file", e);
    }
    return options;
  }

  private static void deleteUnused(Path temporary, String name) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(temporary, "sysvdev-dll-*")) {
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
      BasicFileAttributes kind =
          Files.readAttributes(folder, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      // A junction is "other", and may lead anywhere.
      if (kind.isDirectory() && !kind.isOther()) {
        Files.deleteIfExists(folder.resolve(name));
        Files.delete(folder);
      }
    } catch (IOException anotherUsersOrGone) {
      // It is not this process's to delete.
    }
  }
}
