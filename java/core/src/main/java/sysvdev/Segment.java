package sysvdev;

import java.util.Objects;
import java.util.concurrent.locks.StampedLock;

/**
 * One attachment of a System V segment. Any number of threads may use it, and close it, at once.
 *
 * <p>Offsets count bytes, and numbers are in the machine's byte order, as C sees them. Access to an
 * {@code int}, {@code long} or {@code double} is atomic and ordered like a volatile field's, so a
 * {@link #putInt} publishes an earlier {@link #write} to other processes.
 *
 * <p>An access throws {@link IndexOutOfBoundsException} outside the segment, {@link
 * IllegalArgumentException} if a number's offset is not a multiple of its size, and {@link
 * IllegalStateException} after {@link #close} or when it writes to a read-only attachment.
 */
public final class Segment implements AutoCloseable {
  /** Others may take a free key before we do, but not time after time. */
  private static final int CREATION_ATTEMPTS = 8;

  private final int id;
  private final long address;
  private final long size;
  /** Keeps an access from reaching a later attachment at the same address. */
  private final StampedLock lock = new StampedLock();
  private volatile boolean closed;

  private Segment(int id, long address) {
    this.id = id;
    this.address = address;
    try {
      size = SysV.shmctlStat(id).size();
    } catch (SysVException e) {
      SysV.shmdt(address);
      throw e;
    }
  }

  /**
   * Creates a zeroed segment of mode 0600 that the kernel frees with its last attachment, however
   * the processes end. Until then others can {@link #attach} it by its id.
   */
  public static synchronized Segment createTransient(long bytes) {
    int id = createMarked(bytes);
    try {
      return open(id, 0);
    } finally {
      SysV.shmctlRemove(id);
    }
  }

  private static int createMarked(long bytes) {
    for (int attempt = 1; ; attempt++) {
      try {
        return SysV.shmget(SysV.markedKey(bytes), bytes, SysV.IPC_CREAT | SysV.IPC_EXCL | 0600);
      } catch (SysVException e) {
        if (e.errno() != SysVException.EEXIST || attempt == CREATION_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Attaches, for reading and writing, a segment that this user made and owns with mode 0600. */
  public static Segment attach(int id) {
    return new Segment(id, SysV.shmatPrivate(id));
  }

  /**
   * Attaches any segment that its mode allows.
   *
   * @param flags 0 or {@link SysV#SHM_RDONLY}
   */
  public static Segment open(int id, int flags) {
    return new Segment(id, SysV.shmat(id, flags));
  }

  /** Returns the id by which other processes attach this segment. */
  public int id() {
    return id;
  }

  /** Returns the size in bytes. */
  public long size() {
    return size;
  }

  /** Reads the {@code int} at an offset. */
  public int getInt(long offset) {
    return (int) get(offset, false);
  }

  /** Reads the {@code long} at an offset. */
  public long getLong(long offset) {
    return get(offset, true);
  }

  /** Reads the {@code double} at an offset. */
  public double getDouble(long offset) {
    return Double.longBitsToDouble(getLong(offset));
  }

  /** Writes the {@code int} at an offset. */
  public void putInt(long offset, int value) {
    put(offset, false, value);
  }

  /** Writes the {@code long} at an offset. */
  public void putLong(long offset, long value) {
    put(offset, true, value);
  }

  /** Writes the {@code double} at an offset. */
  public void putDouble(long offset, double value) {
    putLong(offset, Double.doubleToRawLongBits(value));
  }

  /** Replaces the {@code long} at an offset if it holds {@code expected}, and says if it did. */
  public boolean compareAndSetLong(long offset, long expected, long value) {
    long stamp = lock.readLock();
    try {
      return compareAndSet(address(), offset, expected, value);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  /** Copies {@code length} bytes from an offset into {@code target}, from {@code start} on. */
  public void read(long offset, byte[] target, int start, int length) {
    transfer(offset, target, start, length, false);
  }

  /** Copies {@code length} bytes of {@code source}, from {@code start} on, to an offset. */
  public void write(long offset, byte[] source, int start, int length) {
    transfer(offset, source, start, length, true);
  }

  /** Detaches, once the accesses under way have ended. Closing again does nothing. */
  @Override
  public void close() {
    long stamp = lock.writeLock();
    try {
      if (!closed) {
        closed = true;
        SysV.shmdt(address);
      }
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  /** The name by which the native library knows this attachment. */
  private long address() {
    if (closed) {
      throw new IllegalStateException("segment " + id + " is closed");
    }
    return address;
  }

  private long get(long offset, boolean wide) {
    long stamp = lock.readLock();
    try {
      return load(address(), offset, wide);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  private void put(long offset, boolean wide, long value) {
    long stamp = lock.readLock();
    try {
      store(address(), offset, wide, value);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  private void transfer(long offset, byte[] array, int start, int length, boolean writing) {
    Objects.checkFromIndexSize(start, length, array.length);
    long stamp = lock.readLock();
    try {
      copy(address(), offset, array, start, length, writing);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  private static native long load(long address, long offset, boolean wide);

  private static native void store(long address, long offset, boolean wide, long value);

  private static native boolean compareAndSet(long address, long offset, long expected, long value);

  private static native void copy(
      long address, long offset, byte[] array, int start, int length, boolean writing);
}
