package sysvdev.engine;

import java.util.Locale;

/** The system properties that tune an endpoint. */
final class Settings {
  private Settings() {}

  /** How much a rank buffers in each direction before senders wait; -1 if it is not set. */
  static long bufferCap() {
    return bytes("sysvdev.bufferCap", -1);
  }

  /** The longest message that is taken in for a receiver that is busy computing. */
  static long eagerLimit() {
    return bytes("sysvdev.eagerLimit", 128 << 10);
  }

  /** How many seconds a rank on another host may be silent; 0 for ever. */
  static int hostTimeout() {
    return RankHandle.number(
        "-Dsysvdev.hostTimeout", System.getProperty("sysvdev.hostTimeout", "300"));
  }

  private static long bytes(String property, long fallback) {
    String text = System.getProperty(property);
    if (text == null) {
      return fallback;
    }
    String size = text.strip().toLowerCase(Locale.ROOT);
    int unit = size.isEmpty() ? 0 : "kmg".indexOf(size.charAt(size.length() - 1)) + 1;
    String digits = unit == 0 ? size : size.substring(0, size.length() - 1);
    try {
      long bytes = Math.multiplyExact(Long.parseLong(digits), 1L << 10 * unit);
      if (bytes >= 0) {
        return bytes;
      }
    } catch (NumberFormatException | ArithmeticException expected) {
      // Reported below, like a negative size.
    }
    throw new MessagingException(
        property + " is \"" + text + "\"; give a number of bytes, such as 65536, 512k, 64m or 2g");
  }
}
