package mpjbuf;

/** Makes the {@link RawBuffer} that a {@link Buffer}'s constructor takes. */
public final class BufferFactory {
  private BufferFactory() {}

  /**
   * Reserves room for the given number of bytes.
   *
   * @param size the size in bytes
   */
  public static RawBuffer create(int size) {
    if (size < 0) {
      throw new java.lang.IllegalArgumentException("the size is " + size + "; pass 0 or more");
    }
    return new Reservation(size);
  }

  /**
   * Gives a reservation up. This is optional, since buffers are garbage-collected.
   *
   * @param buffer a reservation from {@link BufferFactory#create}
   */
  public static void destroy(RawBuffer buffer) {
    buffer.free();
  }

  /**
   * Accepts the name of one of MPJ Express's pools, Buddy1 or Buddy2. Neither needs setting up.
   *
   * @param strategy {@code "Buddy1"} or {@code "Buddy2"}
   */
  public static void init(String strategy) {
    if (!"Buddy1".equals(strategy) && !"Buddy2".equals(strategy)) {
      throw new java.lang.IllegalArgumentException(
          "the strategy is " + strategy + "; pass Buddy1 or Buddy2");
    }
  }

  /** Returns true: the factory is always ready. */
  public static boolean initialized() {
    return true;
  }

  private static final class Reservation implements RawBuffer {
    private int capacity;

    Reservation(int capacity) {
      this.capacity = capacity;
    }

    @Override
    public int getCapacity() {
      return capacity;
    }

    @Override
    public void free() {
      capacity = 0;
    }
  }
}
