package sysvdev.engine;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Modifier;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The MPI call that a thread is in, and the program's line that made it. The call is the library's
 * outermost frame, so a front needs no code for this.
 *
 * @param api the class of the method that the program called
 * @param method its name
 * @param caller null if no program's frame is on the stack
 */
record CallSite(Class<?> api, String method, StackTraceElement caller) {
  private static final Map<String, Owner> OWNERS = new ConcurrentHashMap<>();

  /** Whose a class is. */
  private enum Owner { LIBRARY, PROGRAM, NEITHER }

  static CallSite find() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(CallSite::find);
  }

  private static CallSite find(Stream<StackFrame> stack) {
    StackFrame outermost = null;
    for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      StackFrame frame = frames.next();
      Owner owner = OWNERS.computeIfAbsent(frame.getClassName(), CallSite::ownerOf);
      if (owner == Owner.PROGRAM) {
        return new CallSite(
            outermost.getDeclaringClass(), outermost.getMethodName(), frame.toStackTraceElement());
      }
      outermost = owner == Owner.LIBRARY ? frame : outermost;
    }
    // The library finalizes a rank whose program has not.
    boolean isOwed = outermost.getClassName().startsWith("sysvdev.engine.");
    return new CallSite(
        outermost.getDeclaringClass(), isOwed ? "Finalize" : outermost.getMethodName(), null);
  }

  /** Fills in the call and the source line. */
  static void describe(String[] lines) {
    CallSite site = find();
    lines[Protocol.SITE_CALL] = site.call();
    lines[Protocol.SITE_LINE] = site.line();
  }

  /** The method's name, with its class's unless that goes without saying: Send, but Win.fence. */
  String call() {
    Class<?> known = api;
    while (!Modifier.isPublic(known.getModifiers()) && known.getSuperclass() != null) {
      known = known.getSuperclass();
    }
    String type = known.getSimpleName();
    if (method.equals("<init>")) {
      return "new " + type;
    }
    boolean isOfApi = known.getPackageName().matches("mpi|sysvdev");
    boolean isPlain = type.matches("MPI|.*([cC]omm|[rR]equest).*");
    return isOfApi && !isPlain ? type + "." + method : method;
  }

  String line() {
    return caller == null
        ? ""
        : caller.getClassName() + "." + caller.getMethodName() + "(" + caller.getFileName() + ":"
            + caller.getLineNumber() + ")";
  }

  /** The JDK's frames lie between the program's and ours in {@code forEach(Request::Wait)}. */
  private static Owner ownerOf(String className) {
    if (className.matches("(java|jdk|sun|sysvdev\\.launch)\\..*")) {
      return Owner.NEITHER;
    }
    return StackTrace.isLibrary(className) ? Owner.LIBRARY : Owner.PROGRAM;
  }
}
