package sysvdev.engine;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * Recognises a program that needs more of MPJ Express than the bundled package has. It is public
 * for package {@code sysvdev.launch}; programs have no use for it.
 */
public final class Internals {
  private static final String PACKAGES = "mpjdev|xdev|mpjbuf|runtime[./](starter|daemon|common)";

  /** The classes of package mpi that only MPJ Express has. */
  private static final String IN_MPI = "(Band|Bor|Bxor|Land|Lor|Lxor|Max|Min|Prod|Sum)"
      + "(Boolean|Byte|Char|Short|Int|Long|Float|Double|Worker|loc)?"
      + "|(Gather|Generic|Multistrided|Simple)?Packer\\w*|(Native|Pure)Intracomm|IntracommImpl"
      + "|BasicType|Contiguous|Indexed|Struct|Vector|OpWorker|ProcTree";

  /** A class's name may follow the L of a descriptor. */
  private static final Pattern NAME = Pattern.compile(
      "(?<![\\w./])L?((" + PACKAGES + ")[./]\\w|mpi[./](" + IN_MPI + ")\\b)");

  private static final Pattern CLASS_FILE_NAME = Pattern.compile("(mpjdev|xdev|mpjbuf)/");

  private Internals() {}

  /** Returns words to append to the text of {@code failure}, from "; " on, or else "". */
  public static String advice(Throwable failure) {
    for (Throwable cause : StackTrace.chain(failure)) {
      if (isAboutInternals(cause) && Internals.class.getResource("/mpi/Calls.class") != null
          && Api.of(Internals.class.getClassLoader()) == Api.MPJ) {
        return "; the program uses MPJ Express's internal classes, which the bundled package mpi"
            + " lacks; run it on MPJ Express with sysvrun --mpj-home DIR";
      }
    }
    return "";
  }

  private static boolean isAboutInternals(Throwable error) {
    if (!(error instanceof NoClassDefFoundError || error instanceof ClassNotFoundException
        || error instanceof IncompatibleClassChangeError || error instanceof TypeNotPresentException
        || error instanceof NoSuchMethodException)) {
      return false;
    }
    String message = String.valueOf(error.getMessage());
    // Before JDK 21, this error names the field but not its class.
    boolean isBareField = error instanceof NoSuchFieldError && !message.contains(" ");
    return NAME.matcher(message).find() || isBareField && usesInternals(error.getStackTrace());
  }

  private static boolean usesInternals(StackTraceElement[] frames) {
    String name = frames.length == 0 ? "" : frames[0].getClassName().replace('.', '/');
    try (InputStream file = Internals.class.getResourceAsStream("/" + name + ".class")) {
      return file != null && CLASS_FILE_NAME
          .matcher(new String(file.readAllBytes(), StandardCharsets.ISO_8859_1)).find();
    } catch (IOException unreadable) {
      return false;
    }
  }
}
