package sysvdev.engine;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A lock on bytes of a file, against other threads as well as other processes. The kernel frees it
 * when its process dies. The class is in this package so that the ranks of one JVM share it.
 */
public final class RangeLock {
  /** The end of the bytes that can be locked. */
  public static final long LIMIT = (1L << 62) - 1;

  /** Locks lie this far past their bytes, since on Windows a lock would make others' reads fail. */
  private static final long SHIFT = 1L << 62;

  /** POSIX drops all of a process's locks on a file when it closes any descriptor of that file. */
  private static final ReadWriteLock CLOSING = new ReentrantReadWriteLock();

  private final FileLock lock;

  private RangeLock(FileLock lock) {
    this.lock = lock;
  }

  /**
   * Takes a lock if it is free. The same thread must release it.
   *
   * @param file the file
   * @param from the first byte
   * @param to the byte after the last, at most {@link #LIMIT}
   * @param shared whether other processes may have a shared lock too; the file must be readable
   * @return the lock, or null if somebody holds some of the bytes
   * @throws IOException if the file system has no locks
   */
  public static RangeLock tryLock(AsynchronousFileChannel file, long from, long to, boolean shared)
      throws IOException {
    FileLock lock = null;
    CLOSING.readLock().lock();
    try {
      lock = file.tryLock(SHIFT + from, to - from, shared);
      return lock == null ? null : new RangeLock(lock);
    } catch (OverlappingFileLockException heldInThisJvm) {
      return null;
    } finally {
      if (lock == null) {
        CLOSING.readLock().unlock();
      }
    }
  }

  /**
   * Frees the bytes.
   *
   * @throws IOException if a network file system cannot store what was written
   */
  public void release() throws IOException {
    try {
      lock.release();
    } finally {
      CLOSING.readLock().unlock();
    }
  }

  /**
   * Closes a file at a moment when this JVM holds no lock.
   *
   * @param file the file
   * @throws IOException if closing fails
   */
  public static void close(AsynchronousFileChannel file) throws IOException {
    CLOSING.writeLock().lock();
    try {
      file.close();
    } finally {
      CLOSING.writeLock().unlock();
    }
  }
}
