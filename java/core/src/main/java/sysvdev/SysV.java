package sysvdev;

import sysvdev.engine.NativeLibrary;
import sysvdev.engine.Protocol;

/**
 * Linux's System V shared-memory calls. Each throws {@link SysVException} where C returns -1, and
 * no argument can crash the JVM. {@link Segment} reads and writes the memory. On Windows and macOS
 * the calls throw {@link UnsupportedOperationException}.
 *
 * <pre>{@code
 * int id = SysV.shmget(0x5eed, 4096, SysV.IPC_CREAT | 0600);
 * try (Segment segment = Segment.open(id, 0)) {
 *   segment.putLong(0, 42);
 * } finally {
 *   SysV.shmctlRemove(id);
 * }
 * }</pre>
 */
public final class SysV {
  /** The key that always makes a new segment. */
  public static final int IPC_PRIVATE = 0;
  /** For {@link #shmget}: create the segment if the key has none. */
  public static final int IPC_CREAT = 01000;
  /** For {@link #shmget}, with {@link #IPC_CREAT}: fail if the key has a segment. */
  public static final int IPC_EXCL = 02000;
  /** For {@link #shmat}: attach for reading only. */
  public static final int SHM_RDONLY = 010000;

  private static final int IPC_RMID = 0;
  private static final int IPC_SET = 1;
  private static final int IPC_STAT = 2;
  private static final int IPC_INFO = 3;

  static {
    NativeLibrary.load();
  }

  private SysV() {}

  /**
   * A segment's {@code struct shmid_ds}. Times are seconds since the epoch, or 0 for never.
   *
   * @param key the key, or {@link #IPC_PRIVATE} once the segment is removed
   * @param uid the owner
   * @param gid the owner's group
   * @param creatorUid the creator
   * @param creatorGid the creator's group
   * @param mode the nine permission bits
   * @param removed whether the segment goes with its last attachment
   * @param size the size in bytes
   * @param attachTime the last {@code shmat}
   * @param detachTime the last {@code shmdt}
   * @param changeTime the creation, or the last {@code IPC_SET}
   * @param creatorPid the process that created the segment
   * @param lastPid the process that last attached or detached it
   * @param attachments the number of attachments in all processes
   */
  public record Status(int key, int uid, int gid, int creatorUid, int creatorGid, int mode,
      boolean removed, long size, long attachTime, long detachTime, long changeTime,
      int creatorPid, int lastPid, long attachments) {}

  /**
   * The kernel's limits. One above {@link Long#MAX_VALUE} reads as that value.
   *
   * @param shmmax the largest segment, in bytes
   * @param shmmni the most segments
   * @param shmall the most pages in all segments together
   */
  public record Limits(long shmmax, long shmmni, long shmall) {}

  /**
   * Finds or creates the segment of a key. A new one holds zeros, and outlives this process until
   * {@link #shmctlRemove} is called.
   *
   * @param key any number that the processes agree on, or {@link #IPC_PRIVATE}
   * @param size the size in bytes; an existing segment must be at least this large
   * @param flags {@link #IPC_CREAT}, {@link #IPC_EXCL} and permission bits; others are refused
   * @return the segment's id
   */
  public static native int shmget(int key, long size, int flags);

  /**
   * Attaches a segment at an address that the kernel picks.
   *
   * @param flags 0 or {@link #SHM_RDONLY}; others, such as {@code SHM_REMAP}, are refused
   * @return the address, for {@link #shmdt} or for other native code
   */
  public static native long shmat(int id, int flags);

  /** Detaches an address that {@link #shmat} returned, and refuses any other. */
  public static native void shmdt(long address);

  /** Calls {@code shmctl(IPC_STAT)}. */
  public static Status shmctlStat(int id) {
    long[] f = shmctl(id, IPC_STAT, 0, 0, 0);
    return new Status((int) f[Protocol.STAT_KEY], (int) f[Protocol.STAT_UID],
        (int) f[Protocol.STAT_GID], (int) f[Protocol.STAT_CREATOR_UID],
        (int) f[Protocol.STAT_CREATOR_GID], (int) f[Protocol.STAT_MODE],
        f[Protocol.STAT_REMOVED] != 0, f[Protocol.STAT_SIZE], f[Protocol.STAT_ATTACH_TIME],
        f[Protocol.STAT_DETACH_TIME], f[Protocol.STAT_CHANGE_TIME],
        (int) f[Protocol.STAT_CREATOR_PID], (int) f[Protocol.STAT_LAST_PID],
        f[Protocol.STAT_ATTACHMENTS]);
  }

  /** Calls {@code shmctl(IPC_SET)}, which changes the owner and the permission bits. */
  public static void shmctlSet(int id, int uid, int gid, int mode) {
    shmctl(id, IPC_SET, uid, gid, mode);
  }

  /** Calls {@code shmctl(IPC_RMID)}: the key is free now, the memory after the last detach. */
  public static void shmctlRemove(int id) {
    shmctl(id, IPC_RMID, 0, 0, 0);
  }

  /** Calls {@code shmctl(IPC_INFO)}. */
  public static Limits shmctlInfo() {
    long[] fields = shmctl(0, IPC_INFO, 0, 0, 0);
    return new Limits(
        fields[Protocol.INFO_SHMMAX], fields[Protocol.INFO_SHMMNI], fields[Protocol.INFO_SHMALL]);
  }

  /**
   * Removes what a process of this user left by dying inside {@link Segment#createTransient}, and
   * nothing else. Every job does this when it starts.
   */
  public static native void reclaimOrphans();

  /** Like {@link #shmat}, but refuses a segment that is not this user's alone. */
  static native long shmatPrivate(int id);

  /** Attaches a new transient segment. Without System V it is this process's own memory. */
  static native long attachNew(long size);

  static native int idAt(long address);

  static native long sizeAt(long address);

  /** A free key by which {@link #reclaimOrphans} knows a segment of this size and process. */
  static native int markedKey(long size);

  private static native long[] shmctl(int id, int command, int uid, int gid, int mode);
}
