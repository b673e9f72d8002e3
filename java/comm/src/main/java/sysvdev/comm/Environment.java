package sysvdev.comm;

import sysvdev.engine.Member;
import sysvdev.engine.NativeLibrary;

/** What a rank can ask about its surroundings. */
public final class Environment {
  private Environment() {}

  public static double seconds() {
    return System.nanoTime() * 1e-9;
  }

  /** Returns the resolution of {@link #seconds}. */
  public static double tick() {
    return Math.max(1e-9, Math.ulp(seconds()));
  }

  public static String hostName() {
    return Member.hostName();
  }

  public static String library() {
    return NativeLibrary.name();
  }

  /** Returns the program and its arguments, without the launcher's own class. */
  public static String command() {
    return System.getProperty("sun.java.command", "").replaceFirst("^sysvdev\\.launch\\.\\w+ ", "");
  }
}
