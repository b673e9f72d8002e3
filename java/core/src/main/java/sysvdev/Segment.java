package sysvdev;

import sysvdev.engine.Mapping;
import sysvdev.engine.NativeLibrary;

/** One attachment of a System V segment. Its numbers lie as a C program sees them. */
public final class Segment extends AbstractMemory {
  /** Others may take a free key before we do, but not time after time. */
  private static final int CREATION_ATTEMPTS = 8;

  private final int id;
  private final long address;
  private final boolean isWritable;

  private Segment(int id, long address, boolean isWritable) {
    super("segment", SysV.sizeAt(address));
    this.id = id;
    this.address = address;
    this.isWritable = isWritable;
  }

  /**
   * Creates a zeroed segment of mode 0600 that the kernel frees with its last attachment, however
   * the processes end. Until then others can {@link #attach} it by its id.
   */
  public static synchronized Segment createTransient(long bytes) {
    if (!NativeLibrary.hasProcesses()) {
      long first = SysV.attachNew(bytes);
      try {
        return attach(SysV.idAt(first));
      } finally {
        SysV.shmdt(first);
      }
    }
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
    return new Segment(id, SysV.shmatPrivate(id), true);
  }

  /**
   * Attaches any segment that its mode allows.
   *
   * @param flags 0 or {@link SysV#SHM_RDONLY}
   */
  public static Segment open(int id, int flags) {
    return new Segment(id, SysV.shmat(id, flags), flags == 0);
  }

  /** Returns the id by which other processes attach this segment. */
  public int id() {
    return id;
  }

  @Override
  protected Mapping map() {
    return Mapping.ofAttachment(address, isWritable);
  }

  @Override
  protected void release() {
    SysV.shmdt(address);
  }
}
