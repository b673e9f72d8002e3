package sysvdev.test.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import programs.engine.Checks;
import sysvdev.test.Job;
import sysvdev.test.Running;

/** Starts the programs that test the engine. */
public final class Jobs {
  private Jobs() {}

  /** The arguments of a {@link Checks} are the names of its checks. */
  public static Job quick(Class<?> program, Object... arguments) {
    return Job.of(program).flags("-XX:TieredStopAtLevel=1").args(arguments);
  }

  public static String signalsIn(Path folder) {
    return "-D" + Checks.FOLDER + "=" + folder;
  }

  /** Runs jobs side by side, since some spend seconds waiting. */
  public static void pass(Job... jobs) {
    List<Running> started = new ArrayList<>();
    try {
      for (Job job : jobs) {
        started.add(job.start());
      }
      started.forEach(job -> job.finish().assertSuccess().assertOut(Checks.PASSED));
    } finally {
      started.forEach(Running::close);
    }
  }

  /** On the JDK that has virtual threads and arenas. */
  static Job onNewJdk(Job job) {
    Path home = Path.of(System.getenv().getOrDefault("NEW_JDK", ""));
    assertTrue(home.isAbsolute() && Files.isExecutable(home.resolve("bin/java")),
        "NEW_JDK is \"" + home + "\"; set it to the folder of a JDK 25, or install micromamba");
    return job.env("JAVA_HOME", home.toString());
  }
}
