package sysvdev.engine;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.CodeSource;
import java.util.Locale;

/**
 * Loads the native library from {@code java.library.path} or from this jar. It is public for
 * the other packages of sysvdev; programs have no use for it.
 */
public final class NativeLibrary {
  private static final String FILE = System.mapLibraryName("sysvdev");
  private static final String SYSTEM = System.getProperty("os.name");
  private static final String PROCESSOR = System.getProperty("os.arch");
  private static final boolean IS_WINDOWS = SYSTEM.startsWith("Windows");
  private static boolean loaded;
  /** Why the library that the JVM has bound, and cannot unbind, is unusable. */
  private static String mismatch;

  private NativeLibrary() {}

  /**
   * Does nothing once it has succeeded.
   *
   * @throws UnsatisfiedLinkError with the cause and the remedy
   */
  public static synchronized void load() {
    if (!loaded) {
      String origin = loadAnywhere();
      loaded = true;
      mismatch = findMismatch(origin);
    }
    if (mismatch != null) {
      throw new UnsatisfiedLinkError(mismatch);
    }
  }

  /** Loads the library, and returns whether its ranks can be processes and not only threads. */
  public static boolean hasProcesses() {
    load();
    return isForProcesses();
  }

  /** Returns the name and the version of this library. */
  public static String name() {
    return "sysvdev " + Version.NUMBER;
  }

  /** Returns the path of a file in the folder of this library's jar. */
  static String besideJar(String name) {
    CodeSource jar = NativeLibrary.class.getProtectionDomain().getCodeSource();
    try {
      return new File(new File(jar.getLocation().toURI()).getParentFile(), name).getPath();
    } catch (URISyntaxException | RuntimeException notInAFile) {
      return name;
    }
  }

  /** Returns where the library came from. */
  private static String loadAnywhere() {
    // Elsewhere that path ends with the working folder, where anybody may have left a library.
    if (SYSTEM.equals("Linux")) {
      try {
        System.loadLibrary("sysvdev");
        return FILE + " on java.library.path (" + System.getProperty("java.library.path") + ")";
      } catch (UnsatisfiedLinkError absentOrTaken) {
        // The JVM gives a file to one class loader only, so a second loader needs a copy too.
      }
    }
    loadFromJar();
    return "the " + FILE + " on the class path";
  }

  /** Returns null if the library suits this jar. */
  private static String findMismatch(String origin) {
    String version = "unknown";
    String protocol = "unknown";
    try {
      version = version();
      protocol = protocol();
    } catch (UnsatisfiedLinkError notOurs) {
      // What it cannot tell stays unknown.
    }
    String remedy = ", or take that library off java.library.path and LD_LIBRARY_PATH: the jar"
        + " holds its own.";
    if (!version.equals(Version.NUMBER)) {
      return "sysvdev: the jar is version " + Version.NUMBER + " but " + origin + " is version "
          + version + ". Install both from one release" + remedy;
    }
    if (!protocol.equals(Version.PROTOCOL)) {
      return "sysvdev: the jar uses protocol " + Version.PROTOCOL + " but " + origin
          + " uses protocol " + protocol + ", so they were built from different sources. Install"
          + " both from one build" + remedy;
    }
    return null;
  }

  /** The folders have the names that the build gives the platforms. */
  private static String resource() {
    String system = IS_WINDOWS ? "windows"
        : SYSTEM.startsWith("Mac") ? "macos" : SYSTEM.toLowerCase(Locale.ROOT);
    return "/sysvdev/" + system + "-" + PROCESSOR.replace("x86_64", "amd64") + "/" + FILE;
  }

  private static void loadFromJar() {
    Path temporary = new File(System.getProperty("java.io.tmpdir")).getAbsoluteFile().toPath();
    try (InputStream library = NativeLibrary.class.getResourceAsStream(resource())) {
      if (library == null) {
        throw new UnsatisfiedLinkError("sysvdev: this jar has no native library for " + SYSTEM
            + " on " + PROCESSOR + ". Use the jar of `make portable`, or build sysvdev on this"
            + " machine.");
      }
      if (IS_WINDOWS) {
        WindowsCopy.load(library, FILE);
      } else {
        loadCopy(library, temporary);
      }
    } catch (IOException e) {
      throw unusable(temporary, "it cannot be written (" + e + ")", e);
    }
  }

  private static void loadCopy(InputStream library, Path temporary) throws IOException {
    Path folder = createPrivateFolder(temporary);
    Path copy = folder.resolve(FILE);
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        library.transferTo(out);
      }
      System.load(copy.toString());
    } catch (UnsatisfiedLinkError e) {
      // access(2) denies X_OK on a noexec mount whatever the file's mode.
      if (copy.toFile().setExecutable(true) && !Files.isExecutable(copy)) {
        throw unusable(temporary, "it is mounted noexec", e);
      }
      throw failure("sysvdev: the jar's native library does not load on this system ("
          + e.getMessage() + "). Build sysvdev on this machine with `make install`.", e);
    } finally {
      Files.deleteIfExists(copy);
      Files.delete(folder);
    }
  }

  /** Unlike Files.createTempDirectory, this does not start a SecureRandom. */
  private static Path createPrivateFolder(Path parent) throws IOException {
    while (true) {
      try {
        return Files.createDirectory(parent.resolve("sysvdev-" + System.nanoTime()),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      } catch (FileAlreadyExistsException taken) {
        // The clock gives another name.
      }
    }
  }

  private static UnsatisfiedLinkError unusable(Path temporary, String reason, Throwable cause) {
    return failure("sysvdev cannot load its native library from the temporary folder " + temporary
        + ", because " + reason + ". Name another with -Djava.io.tmpdir=DIR, or on Linux pass"
        + " -Djava.library.path=DIR with a folder that holds " + FILE + ".", cause);
  }

  static UnsatisfiedLinkError failure(String message, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }

  private static native String version();

  private static native String protocol();

  private static native boolean isForProcesses();
}
