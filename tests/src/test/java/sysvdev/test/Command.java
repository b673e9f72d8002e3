package sysvdev.test;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Any command, run with a deadline and checked for processes and segments left behind. */
public final class Command {
  private final List<String> words = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Path directory;
  private String stdin = "";
  private Duration deadline = Duration.ofSeconds(90);

  private Command() {
    env("JAVA_HOME", Installation.JAVA_HOME.toString());
  }

  /** A word is anything with a {@code toString}; a list gives each of its items. */
  public static Command of(Object... words) {
    Command command = new Command();
    command.add(Arrays.asList(words));
    return command;
  }

  /** {@code java}, with the options that the suite gives every rank. */
  public static Command java(Object... words) {
    return of(Installation.JAVA, "--enable-native-access=ALL-UNNAMED", Installation.JVM_OPTIONS,
        Arrays.asList(words));
  }

  /** {@code sysvrun}, with the options that the suite gives every rank. */
  public static Command sysvrun(Object... words) {
    return of(Installation.SYSVRUN, Installation.JVM_OPTIONS, Arrays.asList(words));
  }

  /** Sets a variable, or unsets it if the value is null. */
  public Command env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public Command directory(Path directory) {
    this.directory = directory;
    return this;
  }

  public Command stdin(String stdin) {
    this.stdin = stdin;
    return this;
  }

  public Command deadline(Duration deadline) {
    this.deadline = deadline;
    return this;
  }

  /** Puts words in front, such as {@code taskset -c 0}. */
  public Command under(String... wrapper) {
    words.addAll(0, List.of(wrapper));
    return this;
  }

  /** Runs in a new IPC namespace with kernel settings such as {@code shmmax=65536}. */
  public Command inIpcNamespace(String... settings) {
    StringBuilder script = new StringBuilder();
    for (String setting : settings) {
      String[] parts = setting.split("=");
      script.append("echo " + parts[1] + " > /proc/sys/kernel/" + parts[0] + " && ");
    }
    return under("unshare", "-Uri", "sh", "-c", script + "exec \"$@\"", "sh");
  }

  /** Starts the command and waits for its end. */
  public Result run() {
    try (Running running = start()) {
      return running.finish();
    }
  }

  /** Starts the command. Use try-with-resources, so that a failing test ends it too. */
  public Running start() {
    ProcessBuilder builder = new ProcessBuilder(words);
    builder.directory(directory == null ? null : directory.toFile());
    builder.environment().keySet().removeAll(environment.keySet());
    environment.forEach((name, value) -> builder.environment().compute(name, (k, old) -> value));
    try {
      return new Running(builder, stdin, deadline);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void add(Object word) {
    if (word instanceof List<?> list) {
      list.forEach(this::add);
    } else {
      words.add(word.toString());
    }
  }
}
