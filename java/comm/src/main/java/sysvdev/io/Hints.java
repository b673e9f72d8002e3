package sysvdev.io;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The hints of a file, on which all its ranks agree.
 *
 * @param window how many bytes of the file a rank deals with at a time
 * @param aggregators how many ranks read and write for the others in a collective
 * @param locks whether every write takes a lock, which lets one write back the holes in its range
 * @param closeSyncs whether closing waits for the disk
 * @param isOneHost whether all ranks are on one host
 */
record Hints(int window, int aggregators, boolean locks, boolean closeSyncs, boolean isOneHost) {
  private static final String WINDOW = "cb_buffer_size";
  private static final String AGGREGATORS = "cb_nodes";
  private static final String LOCKS = "write_locks";
  private static final String CLOSE_SYNCS = "sync_on_close";

  /** A rank may hold a window's worth of data from or for each rank. */
  private static final int USUAL_TOTAL = 16 << 20;

  private static final int MAX_TOTAL = 256 << 20;
  private static final int MIN_WINDOW = 16;

  static Hints defaults(int ranks, boolean isOneHost) {
    int window = Math.max(1 << 16, Math.min(1 << 20, Integer.highestOneBit(USUAL_TOTAL / ranks)));
    return new Hints(Math.min(window, MAX_TOTAL / ranks), ranks, true, true, isOneHost);
  }

  /** Applies the hints that make sense, and ignores the rest, as MPI asks. */
  Hints with(Map<String, String> info, int ranks) {
    return new Hints(
        number(info.get(WINDOW), window, MIN_WINDOW, MAX_TOTAL / ranks),
        number(info.get(AGGREGATORS), aggregators, 1, ranks),
        flag(info.get(LOCKS), locks),
        flag(info.get(CLOSE_SYNCS), closeSyncs),
        isOneHost);
  }

  private static boolean flag(String text, boolean otherwise) {
    String wanted = text == null ? "" : text.trim();
    return wanted.equals("true") || otherwise && !wanted.equals("false");
  }

  private static int number(String text, int otherwise, int least, int most) {
    try {
      long value = text == null ? 0 : Long.parseLong(text.trim());
      return value <= 0 ? otherwise : (int) Math.max(least, Math.min(most, value));
    } catch (NumberFormatException e) {
      return otherwise;
    }
  }

  /** Blocks of this length go to the file as they are, since gathering them would cost more. */
  int longBlock() {
    return Math.min(window, isOneHost ? 16 << 10 : 64 << 10);
  }

  Map<String, String> toInfo() {
    Map<String, String> info = new LinkedHashMap<>();
    info.put(WINDOW, Integer.toString(window));
    info.put(AGGREGATORS, Integer.toString(aggregators));
    info.put(LOCKS, Boolean.toString(locks));
    info.put(CLOSE_SYNCS, Boolean.toString(closeSyncs));
    return info;
  }
}
