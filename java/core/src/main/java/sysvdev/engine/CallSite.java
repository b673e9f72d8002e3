package sysvdev.engine;

/** Finds, for a blocked thread, the MPI call that it is in and the program's line that made it. */
final class CallSite {
  private static final String[] LIBRARY = {
    "sysvdev.comm.", "sysvdev.engine.", "sysvdev.", "mpi.", "mpjdev.", "xdev."
  };

  private CallSite() {}

  /** Fills in the call and the source line. */
  static void describe(String[] lines) {
    String call = "";
    String line = "";
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (!isLibrary(frame.getClassName())) {
        line =
            frame.getClassName() + "." + frame.getMethodName() + "(" + frame.getFileName() + ":"
                + frame.getLineNumber() + ")";
        break;
      }
      call = frame.getMethodName();
    }
    lines[Protocol.SITE_CALL] = call;
    lines[Protocol.SITE_LINE] = line;
  }

  /** Programs do live in subpackages such as mpi.examples, so only the devices' count. */
  private static boolean isLibrary(String className) {
    for (String prefix : LIBRARY) {
      if (className.startsWith(prefix)) {
        return className.indexOf('.', prefix.length()) < 0 || prefix.equals("xdev.")
            || prefix.equals("mpjdev.");
      }
    }
    return false;
  }
}
