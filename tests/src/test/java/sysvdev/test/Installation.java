package sysvdev.test;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Where the build put things, and which JVM the ranks run on. */
public final class Installation {
  /** The checkout. */
  public static final Path ROOT = Path.of(property("root"));
  public static final Path STAGE = Path.of(property("stage"));
  public static final Path SYSVRUN = STAGE.resolve("bin/sysvrun");
  public static final Path LIB = STAGE.resolve("lib/sysvdev");
  public static final Path BUNDLED_JAR = LIB.resolve("sysvdev.jar");
  public static final Path OPEN_MPI_JAR = LIB.resolve("sysvdev-openmpi.jar");
  public static final Path XDEV_JAR = LIB.resolve("sysvdev-xdev.jar");
  /** The part of the installation that is laid out as MPJ Express. */
  public static final Path OWN_MPJ_HOME = LIB.resolve("mpj");
  public static final Path MPJ_HOME = Path.of(property("mpjHome"));
  public static final Path MPJ_JAR = MPJ_HOME.resolve("lib/mpj.jar");
  public static final Path LOG4J_JAR = Files.exists(MPJ_HOME.resolve("lib/log4j-1.2.jar"))
      ? MPJ_HOME.resolve("lib/log4j-1.2.jar")
      : Path.of("/usr/share/java/log4j-1.2.jar");
  public static final Path TARBALL = Path.of(property("tarball"));
  /** The Gradle that runs the tests. */
  public static final Path GRADLE = Path.of(property("gradle"));
  public static final String VERSION = property("version");
  /** The class path of all rank programs and examples, without any {@code mpi} package. */
  public static final String PROGRAMS = property("programs");
  /** The class path of the rank programs for Open MPI's API. */
  public static final String OPEN_MPI_PROGRAMS = property("openMpiPrograms");
  public static final Path JAVA_HOME =
      Path.of(System.getProperty("sysvdev.test.javaHome", System.getProperty("java.home")));
  public static final Path JAVA = JAVA_HOME.resolve("bin/java");
  /** Options for every rank of every job. */
  public static final List<String> JVM_OPTIONS =
      Arrays.stream(System.getProperty("sysvdev.test.jvmOptions", "").split(" "))
          .filter(option -> !option.isEmpty()).toList();

  private Installation() {}

  /** The class path of a plain {@code java} command that runs a program on a front. */
  public static String classPath(Front front, String programs) {
    if (front != Front.MPJ_EXPRESS) {
      return BUNDLED_JAR + File.pathSeparator + programs;
    }
    return String.join(File.pathSeparator,
        XDEV_JAR.toString(), MPJ_JAR.toString(), LOG4J_JAR.toString(), programs);
  }

  private static String property(String name) {
    String value = System.getProperty("sysvdev.test." + name);
    if (value == null) {
      throw new IllegalStateException("sysvdev.test." + name + " is unset; use `make test-java`");
    }
    return value;
  }
}
