package sysvdev.engine;

import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * A stack trace in the JDK's format, less the library's frames and the causes that add nothing. It
 * is public for package {@code mpi}; programs have no use for it.
 */
public final class StackTrace {
  private static final Set<String> LIBRARY = Set.of("sysvdev", "sysvdev.engine", "sysvdev.launch",
      "sysvdev.comm", "sysvdev.codec", "xdev", "xdev.sysvdev", "mpjdev", "mpjdev.javampjdev",
      "mpjbuf", "sysvdev.io");

  private final StringBuilder text = new StringBuilder();
  private final Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  /** Whether the library has said what is wrong, in an exception of its own. */
  private boolean isExplained;

  private StackTrace() {}

  /** Returns the lines, each with its newline. */
  public static String of(Throwable failure) {
    StackTrace trace = new StackTrace();
    trace.add(failure, "", "", List.of());
    return trace.text.toString();
  }

  /** Returns an exception and its causes, which may form a loop, once each. */
  static List<Throwable> chain(Throwable failure) {
    Set<Throwable> known = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Throwable> chain = new ArrayList<>();
    for (Throwable it = failure; it != null && known.add(it); it = it.getCause()) {
      chain.add(it);
    }
    return chain;
  }

  private void add(Throwable failure, String indent, String caption,
      List<StackTraceElement> outer) {
    String outerText = null;
    for (Throwable it = failure; it != null && seen.add(it); it = it.getCause()) {
      isExplained |= isDeliberate(it);
      List<StackTraceElement> frames = programFrames(it);
      int own = frames.size();
      for (int at = outer.size(); own > 0 && at > 0; own--) {
        if (!frames.get(own - 1).equals(outer.get(--at))) {
          break;
        }
      }
      boolean isEcho = outerText != null && own == 0 && it.getMessage() != null
          && outerText.contains(isDeliberate(it) ? it.getMessage() : it.toString());
      if (!isEcho) {
        text.append(indent).append(outerText == null ? caption : "Caused by: ").append(it);
        for (StackTraceElement frame : frames.subList(0, own)) {
          text.append('\n').append(indent).append("\tat ").append(frame);
        }
        if (own < frames.size()) {
          text.append('\n').append(indent).append("\t... ").append(frames.size() - own + " more");
        }
        text.append('\n');
        outerText = it.toString();
        outer = frames;
      }
      for (Throwable suppressed : it.getSuppressed()) {
        add(suppressed, indent + "\t", "Suppressed: ", frames);
      }
    }
  }

  private List<StackTraceElement> programFrames(Throwable failure) {
    StackTraceElement[] frames = failure.getStackTrace();
    int end = frames.length;
    // Below main are the launcher's frames, and those of the reflection by which it called main.
    for (int at = end - 1; at >= 0; at--) {
      if (packageOf(frames[at].getClassName()).equals("sysvdev.launch")) {
        end = at;
      } else if (!"java.base".equals(frames[at].getModuleName())) {
        end = end < frames.length ? at + 1 : end;
        break;
      }
    }
    List<StackTraceElement> kept = new ArrayList<>();
    // Where the library itself breaks, as with a NullPointerException, its frames tell why.
    boolean isOrigin = !isExplained;
    for (int at = 0; at < end; at++) {
      boolean isLibrary = isLibrary(frames[at].getClassName());
      isOrigin &= isLibrary || "java.base".equals(frames[at].getModuleName());
      if (isOrigin || !isLibrary) {
        kept.add(frames[at]);
      }
    }
    return kept.isEmpty() ? List.of(frames).subList(0, end) : kept;
  }

  private static boolean isDeliberate(Throwable failure) {
    return isLibrary(failure.getClass().getName());
  }

  /** Some programs put their own classes into package mpi, so there the jar decides. */
  static boolean isLibrary(String className) {
    String its = packageOf(className);
    return LIBRARY.contains(its) || its.equals("mpi") && home(className).equals(home("mpi.MPI"));
  }

  private static String home(String className) {
    URL file = StackTrace.class.getResource("/" + className.replace('.', '/') + ".class");
    String path = String.valueOf(file);
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(className.lastIndexOf('.'), 0));
  }
}
