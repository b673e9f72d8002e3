package sysvdev.engine;

import java.util.Arrays;

/** Waits for some of many requests. Each thread has one, so that a call allocates nothing. */
public final class Selection {
  /** As a timeout. */
  public static final long FOREVER = Protocol.FOREVER;

  private static final ThreadLocal<Selection> OF_THREAD = new ThreadLocal<>();

  /** Where the thread's last search of a long array found a request, for its caller's use. */
  public int cursor;

  /** After {@link #await}, the first entries are the positions of the requests found. */
  private long[] tickets = new long[4];

  private int[] labels = new int[4];
  private int count;

  private Selection() {}

  /**
   * Starts a selection.
   *
   * @return the calling thread's, empty
   */
  public static Selection start() {
    Selection selection = OF_THREAD.get();
    if (selection == null) {
      selection = new Selection();
      OF_THREAD.set(selection);
    }
    selection.count = 0;
    return selection;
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
    return endpoint.staging() == null
        ? VirtualCalls.select(endpoint, tickets, count, least, most, nanos)
        : endpoint.select(endpoint.handle, tickets, count, least, most, nanos);
  }

  /**
   * Names a request that {@link #await} has reported.
   *
   * @param nth its place in the report, which is in the order of adding
   * @return its label
   */
  public int found(int nth) {
    return labels[(int) tickets[nth]];
  }
}
