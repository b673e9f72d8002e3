package sysvdev;

import java.util.Objects;
import sysvdev.engine.Recorder;

/**
 * A part of the program that has a name in the profile: a row in the tables of {@code sysvrun
 * --stats}, and a slice in the timeline of {@code --trace}.
 *
 * <pre>{@code
 * try (Phase phase = Phase.begin("solve")) {
 *   relax(grid);
 *   exchangeHalos(grid);
 * }
 * }</pre>
 *
 * <p>A phase belongs to the thread that begins it, and phases may nest. Marking one is local: no
 * other rank need do so. In a job that is not profiled it costs nothing, and a phase that begins
 * before {@code MPI.Init} or after {@code MPI.Finalize} is ignored.
 */
public final class Phase implements AutoCloseable {
  private static final Phase IGNORED = new Phase(null);

  private final Runnable end;

  private Phase(Runnable end) {
    this.end = end;
  }

  /**
   * Begins a phase on the calling thread.
   *
   * @param name what the profile calls it; the times of phases with one name add up
   * @return the phase, to be closed at its end
   */
  public static Phase begin(String name) {
    Objects.requireNonNull(name, "the phase's name is null");
    return Recorder.ON ? new Phase(Recorder.beginPhase(name)) : IGNORED;
  }

  /** Ends this phase, and those begun inside it. Closing it again does nothing. */
  @Override
  public void close() {
    if (Recorder.ON && end != null) {
      end.run();
    }
  }
}
