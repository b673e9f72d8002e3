package sysvdev.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import sysvdev.comm.Session;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.RangeLock;

/**
 * One rank's channel to a file, which any number of threads may use. The channel is an asynchronous
 * one because an interrupt would close a {@code FileChannel}.
 */
final class Storage {
  private static final long SPIN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long NAP_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(30);

  final Path path;
  final boolean isReadable;

  /** Whether the file can be locked. */
  final boolean hasLocks;

  private final boolean isRegular;
  private final AsynchronousFileChannel channel;

  /** Whether this rank has changed the file since its last {@link #force}. */
  private volatile boolean isDirty;

  private Storage(Path path, Set<StandardOpenOption> options) throws IOException {
    this.path = path;
    channel = AsynchronousFileChannel.open(path, options, new CallingThread());
    isReadable = options.contains(StandardOpenOption.READ);
    isRegular = Files.isRegularFile(path);
    hasLocks = isRegular && touchLock();
  }

  /** Opens a file. Only the rank that goes first {@code creates} it. */
  static Storage open(String name, AccessMode mode, boolean creates) {
    Path path = pathOf(name);
    Set<StandardOpenOption> options = EnumSet.of(StandardOpenOption.READ);
    if (!mode.has(AccessMode.RDONLY)) {
      options.add(StandardOpenOption.WRITE);
    }
    if (creates && mode.has(AccessMode.CREATE)) {
      options.add(
          mode.has(AccessMode.EXCL) ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
    }
    try {
      refuseFolder(path);
      try {
        // Even a file that the program only writes is read, to keep what lies between the blocks.
        return new Storage(path, options);
      } catch (AccessDeniedException e) {
        if (!mode.has(AccessMode.WRONLY)) {
          throw e;
        }
        options.remove(StandardOpenOption.READ);
        return new Storage(path, options);
      }
    } catch (IOException e) {
      throw FileErrors.of("open", path, e);
    }
  }

  static void delete(String name) {
    Path path = pathOf(name);
    try {
      refuseFolder(path, LinkOption.NOFOLLOW_LINKS);
      Files.delete(path);
    } catch (IOException e) {
      throw FileErrors.of("delete", path, e);
    }
  }

  private static Path pathOf(String name) {
    String fault = "is null";
    try {
      if (name != null) {
        return Path.of(name);
      }
    } catch (InvalidPathException e) {
      fault = "is no path: " + e.getMessage();
    }
    throw new MessagingException(
        ErrorClass.BAD_FILE, "the file's name " + fault + "; pass the path of a file");
  }

  private static void refuseFolder(Path path, LinkOption... links) throws IOException {
    if (Files.isDirectory(path, links)) {
      throw new FileSystemException(null, null, "it is a directory");
    }
  }

  long size() {
    try {
      return channel.size();
    } catch (IOException e) {
      throw FileErrors.of("measure", path, e);
    }
  }

  /** Fills part of a buffer from a place on. What lies past the end of the file reads as zeros. */
  void read(ByteBuffer buffer, int index, int length, long place) {
    ByteBuffer rest = buffer.slice(index, length);
    int last = 0;
    while (rest.hasRemaining() && last >= 0) {
      last = await("read", channel.read(rest, place + rest.position()));
    }
    while (rest.remaining() >= Long.BYTES) {
      rest.putLong(0);
    }
    while (rest.hasRemaining()) {
      rest.put((byte) 0);
    }
  }

  /** Writes all of a part of a buffer, or throws. */
  void write(ByteBuffer buffer, int index, int length, long place) {
    ByteBuffer rest = buffer.slice(index, length);
    while (rest.hasRemaining()) {
      await("write", channel.write(rest, place + rest.position()));
      isDirty = true;
    }
  }

  /** Only on Windows can the transfer still be under way. */
  private int await(String action, Future<Integer> transfer) {
    boolean wasInterrupted = false;
    try {
      while (true) {
        try {
          return transfer.get();
        } catch (InterruptedException e) {
          wasInterrupted = true;
        }
      }
    } catch (ExecutionException e) {
      throw FileErrors.of(
          action, path, e.getCause() instanceof IOException io ? io : new IOException(e));
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Cuts the file short, or lengthens it with zeros. */
  void resize(long size) {
    if (size > size()) {
      write(ByteBuffer.allocate(1), 0, 1, size - 1);
      return;
    }
    try {
      channel.truncate(size);
      isDirty = true;
    } catch (IOException e) {
      throw FileErrors.of("truncate", path, e);
    }
  }

  /** Returns once what this rank has written is on the disk. */
  void force() {
    try {
      if (isDirty && isRegular) {
        isDirty = false;
        channel.force(true);
      }
    } catch (IOException e) {
      isDirty = true;
      throw FileErrors.of("write", path, e);
    }
  }

  /**
   * Takes and frees a lock, at which an NFS client forgets what it has cached of the file. Returns
   * false if the file system has no locks.
   */
  boolean touchLock() {
    try {
      RangeLock lock = RangeLock.tryLock(channel, RangeLock.LIMIT - 1, RangeLock.LIMIT, isReadable);
      if (lock != null) {
        lock.release();
      }
      return true;
    } catch (IOException unsupported) {
      return false;
    }
  }

  /** Runs an action while no other thread or process has a lock that conflicts. */
  void whileLocked(long from, long to, boolean shared, Runnable action) {
    try {
      RangeLock lock = RangeLock.tryLock(channel, from, to, shared);
      if (lock == null) {
        lock = awaitLock(from, to, shared);
      }
      try {
        action.run();
      } finally {
        lock.release();
      }
    } catch (IOException e) {
      throw FileErrors.of("lock", path, e);
    }
  }

  /** It polls, since the kernel cannot wait for a thread of the same process. */
  private RangeLock awaitLock(long from, long to, boolean shared) throws IOException {
    long start = System.nanoTime();
    boolean hasWarned = false;
    boolean wasInterrupted = false;
    try {
      RangeLock lock = null;
      while (lock == null) {
        long waited = System.nanoTime() - start;
        if (waited < SPIN_NANOS) {
          Thread.yield();
        } else {
          wasInterrupted |= Thread.interrupted();
          LockSupport.parkNanos(NAP_NANOS);
        }
        if (waited > WARNING_NANOS && !hasWarned) {
          hasWarned = true;
          System.err.println(
              "sysvdev: rank " + Session.rank() + " is still waiting for a lock on " + path
                  + "; if this or another program has locked the whole file, release that lock");
        }
        lock = RangeLock.tryLock(channel, from, to, shared);
      }
      return lock;
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void close() {
    try {
      RangeLock.close(channel);
    } catch (IOException e) {
      throw FileErrors.of("write", path, e);
    }
  }
}
