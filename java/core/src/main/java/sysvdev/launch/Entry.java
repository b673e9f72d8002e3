package sysvdev.launch;

import java.lang.reflect.InvocationTargetException;
import sysvdev.engine.RankHandle;
import sysvdev.engine.RankStreams;
import sysvdev.engine.Uncaught;

/** The main class of a rank that is a JVM of its own. */
final class Entry {
  private Entry() {}

  /** The words are the program and its arguments. When this returns, its threads live on. */
  public static void main(String[] words) {
    Thread.setDefaultUncaughtExceptionHandler(new Uncaught());
    RankHandle rankHandle = RankHandle.assigned(words);
    RankStreams.install(rankHandle);
    if (System.getProperty(Ranks.FAILURE_FILE) != null && rankHandle.rank() == 0) {
      Ranks.endWithParent();
    }
    Program program = new Program(words, rankHandle);
    try {
      if (program.run(ClassLoader.getSystemClassLoader())) {
        return;
      }
    } catch (InvocationTargetException e) {
      try {
        program.fail(e.getCause());
      } finally {
        System.exit(1);
      }
    }
    System.exit(1);
  }
}
