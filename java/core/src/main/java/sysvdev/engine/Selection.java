package sysvdev.engine;

import java.util.Arrays;

/** Waits for some of many requests. Each thread has one, so that a call allocates nothing. */
public final class Selection {
  /** As a timeout. */
  public static final long FOREVER = Protocol.FOREVER;

  private static final ThreadLocal<Selection> OF_THREAD = new ThreadLocal<>();

  /** Where the thread's last search of a long array found a request, for its caller's use. */
  public int cursor;

  private long[] tickets = new long[4];
  private int[] labels = new int[4];
  private int count;

  /** A copy of the tickets, whose start {@link #await} replaces with the positions found. */
  private long[] positions = new long[4];

  /** How many it has found, at which endpoint, and how many of them have been {@link #take}n. */
  private int found;

  private long handle;
  private int taken;

  private Selection() {}

  /**
   * Finds the calling thread's selection.
   *
   * @return it, as its last use has left it
   */
  public static Selection ofThread() {
    Selection selection = OF_THREAD.get();
    if (selection == null) {
      selection = new Selection();
      OF_THREAD.set(selection);
    }
    return selection;
  }

  /**
   * Empties the selection.
   *
   * @return it
   */
  public Selection clear() {
    count = 0;
    found = 0;
    return this;
  }

  /**
   * Adds a request.
   *
   * @param ticket its ticket
   * @param label what {@link #found} gives for it
   */
  public void add(long ticket, int label) {
    if (count == tickets.length) {
      tickets = Arrays.copyOf(tickets, 2 * count);
      positions = new long[2 * count];
      labels = Arrays.copyOf(labels, 2 * count);
    }
    tickets[count] = ticket;
    labels[count++] = label;
  }

  /**
   * Counts the requests.
   *
   * @return how many have been added
   */
  public int size() {
    return count;
  }

  /**
   * Waits, once, until enough requests pass {@link Endpoint#test}. It ends none of them. An
   * interrupt ends the wait.
   *
   * @param endpoint the endpoint that started them
   * @param least how many are enough
   * @param most how many to report
   * @param nanos how long to wait: 0 only makes progress
   * @return how many it reports, or 0 if there are not enough
   */
  public int await(Endpoint endpoint, int least, int most, long nanos) {
    System.arraycopy(tickets, 0, positions, 0, count);
    handle = endpoint.handle;
    taken = 0;
    found =
        endpoint.staging() == null
            ? VirtualCalls.select(endpoint, positions, count, least, most, nanos)
            : endpoint.select(handle, positions, count, least, most, nanos);
    return found;
  }

  /**
   * Goes through the requests that {@link #await} has reported, so that one search serves several
   * calls.
   *
   * @return the label of the next, or -1
   */
  public int take() {
    return taken < found ? found(taken++) : -1;
  }

  /**
   * Tells whether a request is the one taken last, which is still complete.
   *
   * @param endpoint the endpoint that started it
   * @param ticket its ticket
   * @return whether both are the same
   */
  public boolean isTaken(Endpoint endpoint, long ticket) {
    return endpoint.handle == handle && tickets[(int) positions[taken - 1]] == ticket;
  }

  /**
   * Names a request that {@link #await} has reported.
   *
   * @param nth its place in the report, which is in the order of adding
   * @return its label
   */
  public int found(int nth) {
    return labels[(int) positions[nth]];
  }
}
