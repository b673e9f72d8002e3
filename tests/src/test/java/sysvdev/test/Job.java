package sysvdev.test;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** A program to run on some ranks: two, on the bundled package, unless told otherwise. */
public final class Job {
  private final String mainClass;
  private final String name = UUID.randomUUID().toString();
  private final List<String> flags = new ArrayList<>();
  private final List<Object> arguments = new ArrayList<>();
  private Consumer<Command> settings = command -> {};
  private BiFunction<Integer, List<Object>, Command> launcher =
      (count, words) -> Command.sysvrun("-np", count, words);
  private Front front = Front.BUNDLED;
  private String classPath = Installation.PROGRAMS;
  private int ranks = 2;

  private Job(String mainClass) {
    this.mainClass = mainClass;
  }

  public static Job of(String mainClass) {
    return new Job(mainClass);
  }

  public static Job of(Class<?> mainClass) {
    return new Job(mainClass.getName());
  }

  /** A program for Open MPI's API, which the tests cannot load and so name. */
  public static Job ofOpenMpi(String mainClass) {
    // Some share models with the other programs.
    String classPath = Installation.OPEN_MPI_PROGRAMS + ":" + Installation.PROGRAMS;
    return of(mainClass).classPath(classPath).flags("--api", "openmpi");
  }

  public Job ranks(int ranks) {
    this.ranks = ranks;
    return this;
  }

  public Job on(Front front) {
    this.front = front;
    return this;
  }

  /** Replaces the class path of the rank programs. */
  public Job classPath(Object classPath) {
    this.classPath = classPath.toString();
    return this;
  }

  /** Adds flags for sysvrun or options for the JVMs; {@link #byHand} takes only the latter. */
  public Job flags(String... flags) {
    this.flags.addAll(List.of(flags));
    return this;
  }

  /** Adds arguments for the program. */
  public Job args(Object... arguments) {
    this.arguments.addAll(Arrays.asList(arguments));
    return this;
  }

  public Job stdin(String text) {
    return with(command -> command.stdin(text));
  }

  public Job env(String variable, String value) {
    return with(command -> command.env(variable, value));
  }

  public Job deadline(Duration deadline) {
    return with(command -> command.deadline(deadline));
  }

  /** Starts the job another way, given the number of ranks and the other words for sysvrun. */
  public Job launchedBy(BiFunction<Integer, List<Object>, Command> launcher) {
    this.launcher = launcher;
    return this;
  }

  /** Runs the job under sysvrun and waits for its end. */
  public Result run() {
    return command().run();
  }

  /** Starts the job under sysvrun. */
  public Running start() {
    return command().start();
  }

  /** The sysvrun command. */
  public Command command() {
    return configured(launcher.apply(
        ranks, List.of(front.flags(), flags, "-cp", classPath, mainClass, arguments)));
  }

  /** The plain {@code java} command of one rank, with no launcher. */
  public Command byHand(int rank) {
    String mpjHome = front == Front.MPJ_EXPRESS ? Installation.MPJ_HOME.toString() : null;
    return configured(Command.java("-Dsysvdev.job=" + name, flags,
        "-cp", Installation.classPath(front, classPath), mainClass, rank, ranks, "sysvdev",
        arguments).env("MPJ_HOME", mpjHome));
  }

  /** Starts every rank by hand, and returns their results in rank order. */
  public List<Result> runByHand() {
    List<Running> started = new ArrayList<>();
    try {
      for (int rank = 0; rank < ranks; rank++) {
        started.add(byHand(rank).start());
      }
      // A rank's segment lasts as long as a peer has it attached.
      started.forEach(Running::awaitExit);
      return started.stream().map(Running::finish).toList();
    } finally {
      started.forEach(Running::close);
    }
  }

  private Job with(Consumer<Command> setting) {
    settings = settings.andThen(setting);
    return this;
  }

  private Command configured(Command command) {
    settings.accept(command);
    return command;
  }
}
