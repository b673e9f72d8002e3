package mpi;

import static sysvdev.io.Transfer.Pointer.EXPLICIT;
import static sysvdev.io.Transfer.Pointer.INDIVIDUAL;
import static sysvdev.io.Transfer.Pointer.SHARED;

import java.util.function.Consumer;
import java.util.function.Function;
import sysvdev.comm.Session;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;
import sysvdev.io.ParallelFile;
import sysvdev.io.Transfer;
import sysvdev.io.Transfer.Pointer;

/**
 * A file that the ranks of a communicator have opened together. Each rank sees it through a view,
 * whose <em>etype</em> is the unit of offsets and pointers; at first that is the byte. A collective
 * call that fails on one rank throws on all. Errors return unless a handler is set.
 */
public final class File extends FileOnBuffers {
  private final ParallelFile file;
  private volatile Errhandler errhandler = MPI.ERRORS_RETURN;
  private volatile FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

  /**
   * Opens a file. All ranks call it.
   *
   * @param comm the ranks, of an intracommunicator
   * @param filename a path that leads to the same file on every rank
   * @param amode one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR of {@link MPI}, with any others
   */
  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, MPI.INFO_NULL);
  }

  /**
   * Opens a file with hints. All ranks call it.
   *
   * @param comm the ranks, of an intracommunicator
   * @param filename a path that leads to the same file on every rank
   * @param amode one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR of {@link MPI}, with any others
   * @param info hints, as for {@link #setInfo}
   */
  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    long start = Recorder.enter();
    try {
      if (comm == null || comm instanceof Intercomm) {
        throw new MessagingException(
            ErrorClass.COMM,
            "the communicator is null or an Intercomm; pass one such as MPI.COMM_WORLD");
      }
      file =
          ParallelFile.open(
              comm.communicator(), "new File", filename, amode, () -> Info.hintsOf(info));
    } catch (MessagingException e) {
      throw Calls.failure("new File", e, MPI.ERRORS_RETURN);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Deletes a file. One rank calls it.
   *
   * @param filename the file's path
   */
  public static void delete(String filename) throws MPIException {
    delete(filename, MPI.INFO_NULL);
  }

  /**
   * Deletes a file. One rank calls it.
   *
   * @param filename the file's path
   * @param info hints, of which none has an effect
   */
  public static void delete(String filename, Info info) throws MPIException {
    try {
      Session.current();
      Info.hintsOf(info);
      ParallelFile.delete(filename);
    } catch (MessagingException e) {
      throw Calls.failure("File.delete", e, MPI.ERRORS_RETURN);
    }
  }

  /** Runs a call that --stats and --trace leave out. */
  private <T> T query(String call, Function<ParallelFile, T> body) throws MPIException {
    try {
      return body.apply(file.usable());
    } catch (MessagingException e) {
      throw Calls.failure(call, e, errhandler);
    }
  }

  private <T> T get(String call, Function<ParallelFile, T> body) throws MPIException {
    long start = Recorder.enter();
    try {
      return query(call, body);
    } finally {
      Session.leave(start);
    }
  }

  private void run(String call, Consumer<ParallelFile> body) throws MPIException {
    get(call, open -> {
      body.accept(open);
      return null;
    });
  }

  /** Puts the writes on the disk as {@link #sync} does, and closes the file. All ranks call it. */
  public void close() throws MPIException {
    run("File.close", ParallelFile::close);
  }

  /** Puts this rank's writes on the disk, and lets it see the others'. All ranks call it. */
  public void sync() throws MPIException {
    run("File.sync", ParallelFile::sync);
  }

  /**
   * Cuts the file short, or lengthens it with zeros. All ranks call it.
   *
   * @param size the new length in bytes
   */
  public void setSize(long size) throws MPIException {
    run("setSize", open -> open.setSize(size));
  }

  /**
   * Sets room aside on the disk, and lengthens the file if it is shorter. All ranks call it.
   *
   * @param size for how many bytes from the start of the file
   */
  public void preallocate(long size) throws MPIException {
    run("preallocate", open -> open.preallocate(size));
  }

  /** Returns the file's length in bytes. */
  public long getSize() throws MPIException {
    return query("File.getSize", ParallelFile::size);
  }

  /** Returns the ranks that have opened the file. */
  public Group getGroup() throws MPIException {
    return query("File.getGroup", open -> new Group(open.communicator().localRanks()));
  }

  /** Returns the mode in which the file was opened. */
  public int getAMode() throws MPIException {
    return query("getAMode", ParallelFile::accessMode);
  }

  /**
   * Sets hints. All ranks call it, and the hints of rank 0 count.
   *
   * @param info any of cb_buffer_size (bytes), cb_nodes (ranks) and write_locks (true or false)
   */
  public void setInfo(Info info) throws MPIException {
    run("File.setInfo", open -> open.setInfo(() -> Info.hintsOf(info)));
  }

  /** Returns the hints in use. */
  public Info getInfo() throws MPIException {
    return query("File.getInfo", open -> new Info(open.info()));
  }

  /**
   * Chooses what this rank sees of the file, and sets both pointers to 0. All ranks call it.
   *
   * @param disp where the view begins, in bytes; or {@link MPI#DISPLACEMENT_CURRENT}
   * @param etype the unit of offsets, of the same size on all ranks
   * @param filetype a pattern of etypes and holes, which repeats at its extent
   * @param datarep "native" or "internal" for the bytes in memory, "external32" for big-endian
   */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep)
      throws MPIException {
    setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
  }

  /**
   * Sets a view and hints. All ranks call it.
   *
   * @param disp where the view begins, in bytes; or {@link MPI#DISPLACEMENT_CURRENT}
   * @param etype the unit of offsets, of the same size on all ranks
   * @param filetype a pattern of etypes and holes, which repeats at its extent
   * @param datarep "native" or "internal" for the bytes in memory, "external32" for big-endian
   * @param info hints, as for {@link #setInfo}
   */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info)
      throws MPIException {
    run("setView", open -> {
      open.setView(disp, etype, filetype, datarep, () -> Info.hintsOf(info));
      view = new FileView(open.displacement(), etype, filetype, datarep);
    });
  }

  /** Returns this rank's view, with the datatypes that it was given. */
  public FileView getView() {
    return view;
  }

  /**
   * Returns the extent of a datatype in the file, in its base elements.
   *
   * @param type the datatype
   */
  public int getTypeExtent(Datatype type) throws MPIException {
    return query("getTypeExtent", open -> (int) (open.extentOf(type) / type.base.bytes()));
  }

  /**
   * Sets whether each read and write is indivisible, and seen by all at once. All ranks call it.
   *
   * @param atomicity true for that; a file starts with false, which is faster
   */
  public void setAtomicity(boolean atomicity) throws MPIException {
    run("setAtomicity", open -> open.setAtomicity(atomicity));
  }

  /** Returns what {@link #setAtomicity} has set. */
  public boolean getAtomicity() throws MPIException {
    return query("getAtomicity", ParallelFile::isAtomic);
  }

  /**
   * Sets what failed calls on this file do.
   *
   * @param errhandler {@link MPI#ERRORS_RETURN} to throw, or {@link MPI#ERRORS_ARE_FATAL} to end
   *     the job
   */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    this.errhandler = query("File.setErrhandler", open -> Calls.given("the handler", errhandler));
    file.communicator().setErrorsAreFatal(errhandler != MPI.ERRORS_RETURN);
  }

  /** Returns the error handler. */
  public Errhandler getErrhandler() throws MPIException {
    return query("File.getErrhandler", open -> errhandler);
  }

  /**
   * Ends the job, unless the handler is ERRORS_RETURN.
   *
   * @param errorCode the error to report
   */
  public void callErrhandler(int errorCode) throws MPIException {
    Calls.callErrhandler(getErrhandler(), errorCode);
  }

  /**
   * Moves this rank's pointer.
   *
   * @param offset how far, in etypes
   * @param whence from where: SEEK_SET, SEEK_CUR or SEEK_END of {@link MPI}
   */
  public void seek(long offset, int whence) throws MPIException {
    run("seek", open -> open.seek(offset, whence));
  }

  /** Returns this rank's pointer, in etypes of the view. */
  public long getPosition() throws MPIException {
    return query("getPosition", ParallelFile::position);
  }

  /**
   * Moves the shared pointer. All ranks call it, with the same arguments and the same view.
   *
   * @param offset how far, in etypes
   * @param whence from where: SEEK_SET, SEEK_CUR or SEEK_END of {@link MPI}
   */
  public void seekShared(long offset, int whence) throws MPIException {
    run("seekShared", open -> open.seekShared(offset, whence));
  }

  /** Returns the shared pointer, in etypes of the view. */
  public long getPositionShared() throws MPIException {
    return get("getPositionShared", ParallelFile::sharedPosition);
  }

  /**
   * Returns where an etype of the view lies, in bytes from the start of the file.
   *
   * @param offset how many etypes of the view come before it
   */
  public long getByteOffset(long offset) throws MPIException {
    return query("getByteOffset", open -> open.byteOffset(offset));
  }

  /**
   * Reads at an offset, and moves no pointer. The status has a smaller count if the file ends
   * first.
   *
   * @param offset where to start, in etypes of the view
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Status readAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return alone("readAt", reading(EXPLICIT, offset, buf, count, type));
  }

  /**
   * Starts a {@link #readAt}.
   *
   * @param offset where to start, in etypes of the view
   * @param buf where the data goes: an array or a direct buffer, left alone until the request
   *     completes
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Request iReadAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return startAlone("iReadAt", reading(EXPLICIT, offset, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #readAt} on all ranks together, which gathers interleaved blocks.
   *
   * @param offset where to start, in etypes of the view
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Status readAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return together("readAtAll", reading(EXPLICIT, offset, buf, count, type));
  }

  /**
   * Starts a {@link #readAtAll}, without waiting for other ranks.
   *
   * @param offset where to start, in etypes of the view
   * @param buf where the data goes: an array or a direct buffer, left alone until the request
   *     completes
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Request iReadAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return startTogether("iReadAtAll", reading(EXPLICIT, offset, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #readAtAll}, whose status {@link #readAtAllEnd} returns.
   *
   * @param offset where to start, in etypes of the view
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public void readAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    begin("readAtAllBegin", reading(EXPLICIT, offset, buf, count, type));
  }

  /**
   * Ends a {@link #readAtAllBegin}.
   *
   * @param buf the buffer that it was given
   */
  public Status readAtAllEnd(Object buf) throws MPIException {
    return end("readAtAllEnd", false, EXPLICIT);
  }

  /**
   * Reads at this rank's pointer, and moves it. The status has a smaller count if the file ends
   * first.
   *
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Status read(Object buf, int count, Datatype type) throws MPIException {
    return alone("read", reading(INDIVIDUAL, 0, buf, count, type));
  }

  /**
   * Starts a {@link #read}. The pointer moves at once.
   *
   * @param buf where the data goes: an array or a direct buffer, left alone until the request
   *     completes
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Request iRead(Object buf, int count, Datatype type) throws MPIException {
    return startAlone("iRead", reading(INDIVIDUAL, 0, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #read} on all ranks together, which gathers interleaved blocks.
   *
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Status readAll(Object buf, int count, Datatype type) throws MPIException {
    return together("readAll", reading(INDIVIDUAL, 0, buf, count, type));
  }

  /**
   * Starts a {@link #readAll}, without waiting for other ranks.
   *
   * @param buf where the data goes: an array or a direct buffer, left alone until the request
   *     completes
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Request iReadAll(Object buf, int count, Datatype type) throws MPIException {
    return startTogether("iReadAll", reading(INDIVIDUAL, 0, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #readAll}, whose status {@link #readAllEnd} returns.
   *
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public void readAllBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("readAllBegin", reading(INDIVIDUAL, 0, buf, count, type));
  }

  /**
   * Ends a {@link #readAllBegin}.
   *
   * @param buf the buffer that it was given
   */
  public Status readAllEnd(Object buf) throws MPIException {
    return end("readAllEnd", false, INDIVIDUAL);
  }

  /**
   * Reads at the shared pointer, and moves it. The status has a smaller count if the file ends
   * first.
   *
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Status readShared(Object buf, int count, Datatype type) throws MPIException {
    return alone("readShared", reading(SHARED, 0, buf, count, type));
  }

  /**
   * Starts a {@link #readShared}. The pointer moves at once.
   *
   * @param buf where the data goes: an array or a direct buffer, left alone until the request
   *     completes
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Request iReadShared(Object buf, int count, Datatype type) throws MPIException {
    return startAlone("iReadShared", reading(SHARED, 0, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #readShared} on all ranks together, in rank order.
   *
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public Status readOrdered(Object buf, int count, Datatype type) throws MPIException {
    return together("readOrdered", reading(SHARED, 0, buf, count, type));
  }

  /**
   * Does a {@link #readOrdered}, whose status {@link #readOrderedEnd} returns.
   *
   * @param buf where the data goes: an array or NIO buffer, used from its element 0
   * @param count the most items to read
   * @param type the datatype of one item in the buffer
   */
  public void readOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("readOrderedBegin", reading(SHARED, 0, buf, count, type));
  }

  /**
   * Ends a {@link #readOrderedBegin}.
   *
   * @param buf the buffer that it was given
   */
  public Status readOrderedEnd(Object buf) throws MPIException {
    return end("readOrderedEnd", false, SHARED);
  }

  /**
   * Writes at an offset, and moves no pointer.
   *
   * @param offset where to start, in etypes of the view
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Status writeAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return alone("writeAt", writing(EXPLICIT, offset, buf, count, type));
  }

  /**
   * Starts a {@link #writeAt}.
   *
   * @param offset where to start, in etypes of the view
   * @param buf the data: an array or a direct buffer, left alone until the request completes
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Request iWriteAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return startAlone("iWriteAt", writing(EXPLICIT, offset, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #writeAt} on all ranks together, which gathers interleaved blocks.
   *
   * @param offset where to start, in etypes of the view
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Status writeAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return together("writeAtAll", writing(EXPLICIT, offset, buf, count, type));
  }

  /**
   * Starts a {@link #writeAtAll}, without waiting for other ranks.
   *
   * @param offset where to start, in etypes of the view
   * @param buf the data: an array or a direct buffer, left alone until the request completes
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Request iWriteAtAll(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    return startTogether("iWriteAtAll", writing(EXPLICIT, offset, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #writeAtAll}, whose status {@link #writeAtAllEnd} returns.
   *
   * @param offset where to start, in etypes of the view
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public void writeAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    begin("writeAtAllBegin", writing(EXPLICIT, offset, buf, count, type));
  }

  /**
   * Ends a {@link #writeAtAllBegin}.
   *
   * @param buf the buffer that it was given
   */
  public Status writeAtAllEnd(Object buf) throws MPIException {
    return end("writeAtAllEnd", true, EXPLICIT);
  }

  /**
   * Writes at this rank's pointer, and moves it.
   *
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Status write(Object buf, int count, Datatype type) throws MPIException {
    return alone("write", writing(INDIVIDUAL, 0, buf, count, type));
  }

  /**
   * Starts a {@link #write}. The pointer moves at once.
   *
   * @param buf the data: an array or a direct buffer, left alone until the request completes
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Request iWrite(Object buf, int count, Datatype type) throws MPIException {
    return startAlone("iWrite", writing(INDIVIDUAL, 0, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #write} on all ranks together, which gathers interleaved blocks.
   *
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Status writeAll(Object buf, int count, Datatype type) throws MPIException {
    return together("writeAll", writing(INDIVIDUAL, 0, buf, count, type));
  }

  /**
   * Starts a {@link #writeAll}, without waiting for other ranks.
   *
   * @param buf the data: an array or a direct buffer, left alone until the request completes
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Request iWriteAll(Object buf, int count, Datatype type) throws MPIException {
    return startTogether("iWriteAll", writing(INDIVIDUAL, 0, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #writeAll}, whose status {@link #writeAllEnd} returns.
   *
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public void writeAllBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("writeAllBegin", writing(INDIVIDUAL, 0, buf, count, type));
  }

  /**
   * Ends a {@link #writeAllBegin}.
   *
   * @param buf the buffer that it was given
   */
  public Status writeAllEnd(Object buf) throws MPIException {
    return end("writeAllEnd", true, INDIVIDUAL);
  }

  /**
   * Writes at the shared pointer, and moves it.
   *
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Status writeShared(Object buf, int count, Datatype type) throws MPIException {
    return alone("writeShared", writing(SHARED, 0, buf, count, type));
  }

  /**
   * Starts a {@link #writeShared}. The pointer moves at once.
   *
   * @param buf the data: an array or a direct buffer, left alone until the request completes
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Request iWriteShared(Object buf, int count, Datatype type) throws MPIException {
    return startAlone("iWriteShared", writing(SHARED, 0, Calls.direct(buf), count, type));
  }

  /**
   * Does a {@link #writeShared} on all ranks together, in rank order.
   *
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public Status writeOrdered(Object buf, int count, Datatype type) throws MPIException {
    return together("writeOrdered", writing(SHARED, 0, buf, count, type));
  }

  /**
   * Does a {@link #writeOrdered}, whose status {@link #writeOrderedEnd} returns.
   *
   * @param buf the data: an array or NIO buffer, used from its element 0
   * @param count the number of items
   * @param type the datatype of one item in the buffer
   */
  public void writeOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    begin("writeOrderedBegin", writing(SHARED, 0, buf, count, type));
  }

  /**
   * Ends a {@link #writeOrderedBegin}.
   *
   * @param buf the buffer that it was given
   */
  public Status writeOrderedEnd(Object buf) throws MPIException {
    return end("writeOrderedEnd", true, SHARED);
  }

  private static Transfer reading(Pointer at, long offset, Object buf, int count, Datatype type) {
    return new Transfer(false, at, offset, buf, count, type);
  }

  private static Transfer writing(Pointer at, long offset, Object buf, int count, Datatype type) {
    return new Transfer(true, at, offset, buf, count, type);
  }

  private Status alone(String call, Transfer transfer) throws MPIException {
    return get(call, open -> Status.ofBytes(open.transfer(transfer)));
  }

  private Status together(String call, Transfer transfer) throws MPIException {
    return get(call, open -> Status.ofBytes(open.transferAll(transfer)));
  }

  private Request startAlone(String call, Transfer transfer) throws MPIException {
    return get(call, open -> new Request(open.communicator(), open.startTransfer(transfer)));
  }

  private Request startTogether(String call, Transfer transfer) throws MPIException {
    return get(call, open -> new Request(open.communicator(), open.startTransferAll(transfer)));
  }

  private void begin(String call, Transfer transfer) throws MPIException {
    run(call, open -> open.begin(transfer));
  }

  private Status end(String call, boolean writes, Pointer at) throws MPIException {
    return query(call, open -> Status.ofBytes(open.end(writes, at)));
  }
}
