package sysvdev.engine;

import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/**
 * Finalizes a rank whose JVM ends with status 0 between Init and Finalize. It runs after the
 * program's shutdown hooks, which may still send or call Finalize themselves.
 */
final class JvmExit implements Runnable {
  /** More than one only if the program starts ranks by hand on threads of its own. */
  private static final List<RankHandle> WATCHED = new ArrayList<>();
  private static boolean isRegistered;
  private static volatile IntConsumer replacement;

  private JvmExit() {}

  /** Leaves the ranks to {@code last}, which gets the exit status. */
  static synchronized void replaceWith(IntConsumer last) {
    replacement = last;
    register();
  }

  private static void register() {
    if (!isRegistered) {
      runLast(new JvmExit());
      isRegistered = true;
    }
  }

  /** Adds a rank to those that are finalized at exit, unless it is one already. */
  static synchronized void watch(RankHandle rankHandle) {
    register();
    if (!WATCHED.contains(rankHandle)) {
      WATCHED.add(rankHandle);
    }
  }

  @Override
  public void run() {
    if (replacement != null) {
      dieOnSignals();
      replacement.accept(status());
      return;
    }
    List<RankHandle> owing = owingFinalize();
    if (owing.isEmpty() || status() != 0) {
      return;
    }
    // The JVM would answer a signal by waiting for this hook.
    dieOnSignals();
    // The program has ended. Its remaining threads would only complain that their calls fail.
    PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
    System.setOut(nowhere);
    System.setErr(nowhere);
    List<CompletableFuture<Boolean>> outcomes = new ArrayList<>();
    for (RankHandle rankHandle : owing) {
      outcomes.add(CompletableFuture.supplyAsync(
          rankHandle::finalizeForProgram, task -> new Thread(task, "sysvdev-finalize").start()));
    }
    for (CompletableFuture<Boolean> outcome : outcomes) {
      if (!outcome.join()) {
        Runtime.getRuntime().halt(1);
      }
    }
  }

  private static synchronized List<RankHandle> owingFinalize() {
    List<RankHandle> owing = new ArrayList<>();
    for (RankHandle rankHandle : WATCHED) {
      if (rankHandle.owesFinalize()) {
        owing.add(rankHandle);
      }
    }
    return owing;
  }

  /**
   * This thread is in {@code Shutdown.shutdown()} if the program's last thread has ended, and else
   * in {@code Shutdown.exit(status)}, where a signal also leads.
   */
  private static int status() {
    StackFrame entry = walkerOfLocals().walk(frames -> frames
        .filter(frame -> frame.getClassName().equals("java.lang.Shutdown"))
        .filter(frame -> List.of("shutdown", "exit").contains(frame.getMethodName()))
        .findFirst().orElseThrow());
    return entry.getMethodName().equals("exit") ? (int) firstSlot(entry) : 0;
  }

  private static native void runLast(Runnable hook);

  private static native StackWalker walkerOfLocals();

  /** An {@code int} is in the low half. */
  private static native long firstSlot(StackFrame frame);

  private static native void dieOnSignals();
}
