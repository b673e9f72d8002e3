package sysvdev.io;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The hints of a file, on which all its ranks agree.
 *
 * @param window how many bytes of the file a rank deals with at a time
 * @param aggregators how many ranks read and write for the others in a collective
 * @param locks whether every write takes a lock, which lets one write back the holes in its range
 * @param isOneHost whether all ranks are on one host
 */
record Hints(int window, int aggregators, boolean locks, boolean isOneHost) {
  private static final String WINDOW = "cb_buffer_size";
  private static final String AGGREGATORS = "cb_nodes";
  private static final String LOCKS = "write_locks";

  /** A rank may hold a window's worth of data from or for each rank. */
  private static final int USUAL_TOTAL = 16 << 20;

  private static final int MAX_TOTAL = 256 << 20;
  private static final int MIN_WINDOW = 16;

  static Hints defaults(int ranks, boolean isOneHost) {
    int window = Math.max(1 << 16, Math.min(1 << 20, Integer.highestOneBit(USUAL_TOTAL / ranks)));
    return new Hints(Math.min(window, MAX_TOTAL / ranks), ranks, true, isOneHost);
  }

  /** Applies the hints that make sense, and ignores the rest, as MPI asks. */
  Hints with(Map<String, String> info, int ranks) {
    String wanted = info.getOrDefault(LOCKS, "").trim();
    return new Hints(
        number(info.get(WINDOW), window, MIN_WINDOW, MAX_TOTAL / ranks),
        number(info.get(AGGREGATORS), aggregators, 1, ranks),
        wanted.equals("true") || locks && !wanted.equals("false"),
        isOneHost);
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
    return info;
  }
}
