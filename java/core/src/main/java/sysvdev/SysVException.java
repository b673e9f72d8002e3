package sysvdev;

/** A failed System V call. The message shows the call, its arguments, errno and the remedy. */
public final class SysVException extends RuntimeException {
  /** The caller is neither the segment's owner nor its creator. */
  public static final int EPERM = 1;
  /** No segment has the key. */
  public static final int ENOENT = 2;
  /** The segment's mode denies the access. */
  public static final int EACCES = 13;
  /** A segment already has the key. */
  public static final int EEXIST = 17;
  /** A bad id, address, size or flag. */
  public static final int EINVAL = 22;
  /** {@code kernel.shmall} or {@code kernel.shmmni} is reached. */
  public static final int ENOSPC = 28;

  private static final long serialVersionUID = 1;

  /** The call's errno. */
  private final int errno;
  /** Whether a kernel setting was the cause. */
  private final boolean limit;

  /** Called by the native library. */
  SysVException(String message, int errno, boolean limit) {
    super(message);
    this.errno = errno;
    this.limit = limit;
  }

  /** Returns the error number, as Linux defines it. */
  public int errno() {
    return errno;
  }

  /** Returns whether a kernel setting refused a new segment, so that a smaller one may succeed. */
  public boolean isLimit() {
    return limit;
  }
}
