package sysvdev.engine;

import java.util.regex.Pattern;

/**
 * The two packages {@code mpi}. It is public for package {@code sysvdev.launch}; programs have no
 * use for it.
 */
public enum Api {
  /** That of MPJ Express. */
  MPJ,
  /** That of Open MPI. */
  OPEN_MPI;

  /** Tells which one a loader finds. */
  public static Api of(ClassLoader loader) {
    try {
      Class<?> exception = Class.forName("mpi.MPIException", false, loader);
      return exception.getSuperclass() == Exception.class ? OPEN_MPI : MPJ;
    } catch (ClassNotFoundException none) {
      return MPJ;
    }
  }

  /** If a failure shows a program of the other API, returns what to tell its user; else null. */
  public String adviceOn(Throwable failure) {
    String signs = this == MPJ
        ? "mpi[./](CartComm|GraphComm|Info|Win|File|Message|UserFunction|Struct|\\w+Complex)\\b"
            + "|mpi\\.\\w+\\.([a-z]\\w*|InitThread)\\("
        : "mpi[./](Cartcomm|Graphcomm|User_function)\\b|mpjbuf[./]|mpi\\.\\w+\\.[A-Z]\\w*\\("
            + "|\\b(OBJECT|(SHORT|LONG|FLOAT|DOUBLE)2|source|tag|index)'?$";
    for (Throwable cause : StackTrace.chain(failure)) {
      if ((cause instanceof NoClassDefFoundError || cause instanceof IncompatibleClassChangeError)
          && Pattern.compile(signs).matcher(String.valueOf(cause.getMessage())).find()) {
        return this == MPJ
            ? "is written for Open MPI's Java API; run it with --api openmpi"
            : "is written for MPJ Express's API; run it with --api mpj";
      }
    }
    return null;
  }
}
