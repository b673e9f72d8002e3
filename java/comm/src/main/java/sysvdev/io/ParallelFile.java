package sysvdev.io;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import sysvdev.comm.AbstractDatatype;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.comm.Datatypes;
import sysvdev.comm.ThreadTask;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.RangeLock;
import sysvdev.io.Peers.Answers;
import sysvdev.io.Peers.Step;
import sysvdev.io.Transfer.Pointer;

/**
 * A file that the ranks of a communicator have opened together. An API checks it with {@link
 * #usable} at the start of each call. A collective call that fails on one rank throws on all.
 * Offsets count etypes, and reads and writes return their length in bytes.
 */
public final class ParallelFile {
  /** As a displacement: where the shared pointer is. This and the next have Open MPI's values. */
  public static final int DISPLACEMENT_CURRENT = -54278278;

  public static final int SEEK_SET = 600;
  public static final int SEEK_CUR = 602;
  public static final int SEEK_END = 604;

  private final Peers peers;

  /** The same ranks, for non-blocking collectives, which blocking ones may overtake. */
  private final Peers backgroundPeers;

  private final Storage storage;
  private final AccessMode mode;
  private final SharedPointer shared;

  /** There are two, so that a rank's own work never waits for other ranks. */
  private final Background independent;

  private final Background collective;

  private boolean hasLocks;
  private Hints hints;
  private View view = View.WHOLE;
  private boolean isAtomic;

  /** The individual pointer, which this object's monitor guards. */
  private long pointer;

  /** Whether another host may have written what this one has cached. */
  private volatile boolean mayBeStale;

  /** Null, or the split collective that has begun, and its length. */
  private Transfer split;

  private long splitBytes;

  private ParallelFile(Peers peers, Storage storage, AccessMode mode, String call) {
    this.peers = peers;
    this.storage = storage;
    this.mode = mode;
    shared = new SharedPointer(peers.comm, call);
    backgroundPeers = new Peers(CommFactory.duplicate(peers.comm, call));
    independent = new Background(peers.comm, storage.path.toString());
    collective = new Background(peers.comm, storage.path.toString());
    Communicator host = CommFactory.splitByHost(peers.comm, call, 0);
    hints = Hints.defaults(peers.size, host.size() == peers.size);
    host.free();
    peers.comm.setErrorsAreFatal(false);
  }

  /** All ranks of an intracommunicator call this. */
  public static ParallelFile open(
      Communicator parent, String call, String name, int flags,
      Supplier<Map<String, String>> info) {
    // Unlike a duplicate, this copies no attributes.
    Peers peers = new Peers(CommFactory.split(parent, call, 0, 0));
    AccessMode mode = new AccessMode(flags);
    Storage storage = null;
    ParallelFile file = null;
    try {
      storage = Opening.open(peers, name, mode);
      file = new ParallelFile(peers, storage, mode, call);
      file.start(info);
      return file;
    } catch (RuntimeException e) {
      if (storage != null) {
        new Outcome().attempt(storage::close);
      }
      if (file != null) {
        file.release();
      } else {
        peers.comm.free();
      }
      throw e;
    }
  }

  private void start(Supplier<Map<String, String>> info) {
    Outcome outcome = new Outcome();
    if (peers.rank == 0 && mode.has(AccessMode.APPEND)) {
      outcome.attempt(() -> pointer = storage.size());
      outcome.attempt(() -> shared.set(pointer));
    }
    Answers all = peers.agree(Step.OPEN, outcome, storage.hasLocks ? 1 : 0, pointer);
    hasLocks = all.min(0) == 1;
    pointer = all.of(0, 1);
    setInfo(info);
  }

  public static void delete(String name) {
    Storage.delete(name);
  }

  /** Returns the file if it is open, or throws. */
  public ParallelFile usable() {
    if (peers.comm.isFreed()) {
      throw new MessagingException(
          ErrorClass.FILE, storage.path + " has been closed; close it after its last use");
    }
    Communicator.usable(peers.comm);
    return this;
  }

  /** Collective. The file is closed even if this throws, unless some rank is in another call. */
  public void close() {
    Outcome outcome = drain();
    if (hints.closeSyncs() && !mode.has(AccessMode.DELETE_ON_CLOSE)) {
      outcome.attempt(storage::force);
    }
    Outcome meeting = new Outcome().attempt(() -> peers.agree(Step.CLOSE, new Outcome()));
    if (meeting.failure != null && meeting.failure.errorClass() == ErrorClass.NOT_SAME) {
      // Releasing is collective too, and would wait for that rank for ever.
      throw outcome.orThrow(meeting.failure);
    }
    try {
      Opening.close(peers, storage, mode, outcome);
    } finally {
      release();
    }
  }

  private void release() {
    independent.close();
    collective.close();
    backgroundPeers.comm.free();
    peers.comm.free();
    shared.free();
  }

  /** Waits for the non-blocking calls that the program has not. */
  private Outcome drain() {
    Outcome first = new Outcome().attempt(independent::drain);
    Outcome second = new Outcome().attempt(collective::drain);
    return first.failure != null ? first : second;
  }

  /** Returns the file's own communicator, for its group and its requests. */
  public Communicator communicator() {
    return peers.comm;
  }

  public int accessMode() {
    return mode.flags();
  }

  /** Collective. The hints of rank 0 count. */
  public void setInfo(Supplier<Map<String, String>> info) {
    Outcome outcome = new Outcome();
    Hints wanted = outcome.get(() -> hints.with(info.get(), peers.size));
    Hints own = wanted == null ? hints : wanted;
    Answers all =
        peers.agree(
            Step.INFO, outcome, own.window(), own.aggregators(), own.locks() ? 1 : 0,
            own.closeSyncs() ? 1 : 0);
    boolean locks = hasLocks && all.of(0, 2) == 1;
    boolean closeSyncs = all.of(0, 3) == 1;
    hints = new Hints((int) all.of(0, 0), (int) all.of(0, 1), locks, closeSyncs, own.isOneHost());
  }

  /** Returns the hints in use. */
  public Map<String, String> info() {
    return hints.toInfo();
  }

  /** Returns the length in bytes. */
  public long size() {
    refresh();
    return storage.size();
  }

  private void refresh() {
    if (mayBeStale) {
      mayBeStale = false;
      storage.touchLock();
    }
  }

  /** Collective. Cuts the file short, or lengthens it with zeros. */
  public void setSize(long bytes) {
    changeSize(Step.RESIZE, bytes, () -> storage.resize(bytes));
  }

  /** Collective. Makes the disk set room aside for the first bytes. */
  public void preallocate(long bytes) {
    changeSize(Step.PREALLOCATE, bytes, () -> rewrite(bytes));
  }

  private void changeSize(Step step, long bytes, Runnable change) {
    Outcome outcome = drain().attempt(mode::checkSeekable).attempt(() -> mode.checkAllows(true));
    if (outcome.failure == null && (bytes < 0 || bytes >= RangeLock.LIMIT)) {
      outcome.failure =
          new MessagingException(
              ErrorClass.ARG, "the size is " + bytes + "; pass 0 to 2^62 - 2 bytes");
    }
    peers.agree(step, outcome, bytes).checkSame(0, "the size");
    peers.onFirst(step, () -> whileAlone(change));
    mayBeStale = true;
  }

  private void whileAlone(Runnable change) {
    if (hints.locks()) {
      storage.whileLocked(0, RangeLock.LIMIT, false, change);
    } else {
      change.run();
    }
  }

  /** The JDK cannot allocate, so this writes zeros past the end and fills the holes before it. */
  private void rewrite(long bytes) {
    int step = hints.window();
    ByteBuffer part = ByteBuffer.allocate((int) Math.min(step, bytes));
    for (long place = storage.isReadable ? 0 : storage.size(); place < bytes; place += step) {
      int length = (int) Math.min(step, bytes - place);
      if (storage.isReadable) {
        storage.read(part, 0, length, place);
      }
      storage.write(part, 0, length, place);
    }
  }

  /** Collective. Puts this rank's writes on the disk, and lets it see those of the others. */
  public void sync() {
    peers.agree(Step.SYNC, drain().attempt(storage::force));
    mayBeStale = true;
  }

  /** Collective. */
  public void setAtomicity(boolean atomic) {
    peers.agree(Step.ATOMICITY, drain(), atomic ? 1 : 0).checkSame(0, "the atomicity");
    if (atomic && !hasLocks && !mode.has(AccessMode.RDONLY)) {
      throw new MessagingException(
          ErrorClass.UNSUPPORTED_OPERATION,
          storage.path + " cannot be locked, which atomic mode needs; use a file system with"
              + " locks, or order the accesses with sync and a barrier");
    }
    isAtomic = atomic;
  }

  public boolean isAtomic() {
    return isAtomic;
  }

  /** Collective. It sets both pointers to 0. */
  public void setView(
      long displacement, AbstractDatatype etype, AbstractDatatype filetype, String representation,
      Supplier<Map<String, String>> info) {
    Outcome outcome = new Outcome().attempt(this::checkNoSplit).attempt(info::get);
    if (mode.has(AccessMode.SEQUENTIAL)) {
      // Until all have come, the shared pointer may move.
      peers.agree(Step.VIEW, new Outcome());
    }
    View next =
        outcome.get(
            () -> View.of(
                resolve(displacement), Datatypes.map(etype), Datatypes.committedMap(filetype),
                DataRepresentation.named(representation), !mode.has(AccessMode.RDONLY)));
    View own = next == null ? view : next;
    peers.agree(Step.VIEW, outcome, own.etypeSize, own.representation.ordinal())
        .checkSame(0, "the etype's size")
        .checkSame(1, "the data representation, counting from \"native\",");
    if (peers.rank == 0) {
      shared.set(0);
    }
    // No rank gets past this before the pointer is set.
    setInfo(info);
    synchronized (this) {
      view = next;
      pointer = 0;
    }
  }

  private long resolve(long displacement) {
    if (displacement != DISPLACEMENT_CURRENT) {
      return displacement;
    }
    if (!mode.has(AccessMode.SEQUENTIAL)) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the displacement is DISPLACEMENT_CURRENT, which needs MODE_SEQUENTIAL; pass bytes");
    }
    return byteOffset(shared.get());
  }

  /** Returns where the view begins, in bytes. */
  public long displacement() {
    return view.displacement;
  }

  /** Returns a datatype's extent in the file, in bytes. */
  public long extentOf(AbstractDatatype type) {
    return view.representation.inFile(Datatypes.map(type)).extent();
  }

  /** Returns the place in the file of an offset. */
  public long byteOffset(long offset) {
    return view.place(view.position(offset, 0));
  }

  public synchronized long position() {
    mode.checkSeekable();
    return pointer;
  }

  public synchronized void seek(long offset, int whence) {
    pointer = target(offset, whence, () -> pointer);
  }

  public long sharedPosition() {
    mode.checkSeekable();
    return shared.get();
  }

  /** Collective. */
  public void seekShared(long offset, int whence) {
    peers.agree(Step.SEEK, new Outcome(), offset, whence)
        .checkSame(0, "the offset")
        .checkSame(1, "whence");
    mayBeStale = true;
    peers.onFirst(Step.SEEK, () -> shared.set(target(offset, whence, shared::get)));
  }

  private long target(long offset, int whence, LongSupplier current) {
    mode.checkSeekable();
    long target = offset + switch (whence) {
      case SEEK_SET -> 0;
      case SEEK_CUR -> current.getAsLong();
      case SEEK_END -> view.endOffset(size());
      default -> throw new MessagingException(
          ErrorClass.ARG,
          "whence is " + whence + "; pass MPI.SEEK_SET, MPI.SEEK_CUR or MPI.SEEK_END");
    };
    view.position(target, 0);
    return target;
  }

  /** Reads or writes without the other ranks. */
  public long transfer(Transfer transfer) {
    return prepare(transfer).runAlone();
  }

  /** Starts what {@link #transfer} does. The pointer moves at once. */
  public ThreadTask startTransfer(Transfer transfer) {
    return independent.start(prepare(transfer)::runAlone);
  }

  /** Collective. At the shared pointer, the ranks' data follows in rank order. */
  public long transferAll(Transfer transfer) {
    Outcome outcome = new Outcome().attempt(this::checkNoSplit);
    FileAccess access =
        transfer.pointer() == Pointer.SHARED
            ? prepareOrdered(transfer, outcome)
            : outcome.get(() -> prepare(transfer));
    return together(peers, transfer, access, outcome);
  }

  /** Starts a collective that is not at the shared pointer. It waits for no other rank. */
  public ThreadTask startTransferAll(Transfer transfer) {
    Outcome outcome = new Outcome().attempt(this::checkNoSplit);
    FileAccess access = outcome.get(() -> prepare(transfer));
    MessagingException refusal = outcome.failure;
    if (refusal == null) {
      return collective.start(() -> together(backgroundPeers, transfer, access, outcome));
    }
    // The others learn of it when they wait. This rank need not hear of it again.
    collective.start(
        () -> {
          new Outcome().attempt(() -> together(backgroundPeers, transfer, null, outcome));
          return 0;
        });
    throw refusal;
  }

  private long together(Peers with, Transfer transfer, FileAccess access, Outcome outcome) {
    long bytes = TwoPhase.run(with, transfer.writes() ? Step.WRITE : Step.READ, access, outcome);
    if (transfer.writes()) {
      mayBeStale = true;
    }
    return bytes;
  }

  /** Begins a split collective, and does all its work, as MPI allows. */
  public void begin(Transfer transfer) {
    splitBytes = transferAll(transfer);
    split = transfer;
  }

  /** Ends a split collective, which must have begun in the same way. */
  public long end(boolean writes, Pointer at) {
    if (split == null || split.writes() != writes || split.pointer() != at) {
      throw new MessagingException(
          ErrorClass.IO,
          (split == null ? "no" : "another kind of")
              + " split collective has begun on the file; pair each Begin with its own End");
    }
    split = null;
    return splitBytes;
  }

  private void checkNoSplit() {
    if (split != null) {
      throw new MessagingException(
          ErrorClass.IO, "a split collective has begun on the file; call its End first");
    }
  }

  /** Checks a transfer, and moves its pointer past all that it asks for. */
  private FileAccess prepare(Transfer transfer) {
    Data data = check(transfer);
    long etypes = data.bytes / view.etypeSize;
    if (transfer.pointer() != Pointer.INDIVIDUAL) {
      boolean isShared = transfer.pointer() == Pointer.SHARED;
      return access(transfer, data, isShared ? shared.add(etypes) : transfer.offset());
    }
    synchronized (this) {
      FileAccess access = access(transfer, data, pointer);
      pointer += etypes;
      return access;
    }
  }

  private FileAccess prepareOrdered(Transfer transfer, Outcome outcome) {
    Step step = transfer.writes() ? Step.ORDERED_WRITE : Step.ORDERED_READ;
    Data data = outcome.get(() -> check(transfer));
    long[] lengths =
        peers.agree(step, outcome, data == null ? 0 : data.bytes / view.etypeSize).column(0);
    long before = 0;
    long total = 0;
    for (int rank = 0; rank < lengths.length; rank++) {
      before += rank < peers.rank ? lengths[rank] : 0;
      total += lengths[rank];
    }
    long first = peers.agree(step, outcome, peers.rank == 0 ? shared.add(total) : 0).of(0, 0);
    long offset = first + before;
    return outcome.get(() -> access(transfer, data, offset));
  }

  private Data check(Transfer transfer) {
    mode.checkAllows(transfer.writes());
    if (transfer.pointer() != Pointer.SHARED) {
      mode.checkSeekable();
    }
    Data data =
        new Data(
            transfer.buffer(), transfer.count(), Datatypes.committedMap(transfer.type()),
            view.representation, !transfer.writes());
    if (data.bytes % view.etypeSize != 0) {
      throw new MessagingException(
          ErrorClass.TYPE,
          "the call has " + data.bytes + " bytes, and the view's etype " + view.etypeSize
              + "; pass whole etypes, or set a view whose etype is MPI.BYTE");
    }
    return data;
  }

  private FileAccess access(Transfer transfer, Data data, long offset) {
    if (!transfer.writes()) {
      refresh();
    }
    boolean locksAll = isAtomic && !mode.has(AccessMode.RDONLY);
    return new FileAccess(storage, view, hints, locksAll, transfer.writes(), data, offset);
  }
}
