package sysvdev.comm;

import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import sysvdev.comm.WindowParts.Flavor;
import sysvdev.engine.Access;
import sysvdev.engine.BasicType;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.Layout;
import sysvdev.engine.MessagingException;

/**
 * Memory that each rank of a communicator opens to the others' one-sided calls. Its datatypes count
 * bytes. An API checks it with {@link #usable} at the start of each call.
 *
 * <p>An operation on memory that this process can address is done at once. Any other is saved in a
 * {@link WindowBatch} until one of the {@link #epochs} calls needs it done.
 */
public final class Window {
  private final WindowParts parts;
  private final WindowEpochs epochs;
  private final Communicator comm;

  /** The two operands of a compare and swap, side by side. */
  private final ExposedMemory operands = ExposedMemory.allocate(2 * Long.BYTES);

  private Window(WindowParts parts) {
    this.parts = parts;
    epochs = new WindowEpochs(parts);
    comm = parts.link.comm;
    comm.session.windows.add(parts);
  }

  /** Makes a window over the start of a direct buffer. Size and unit count bytes. */
  public static Window ofBuffer(
      Communicator parent, String call, Buffer buffer, long size, long unit) {
    return create(parent, call, Flavor.OF_BUFFER, buffer, size, unit);
  }

  /** Makes a window of zeros in shared memory. Size and unit count bytes. */
  public static Window allocate(Communicator parent, String call, long size, long unit) {
    return create(parent, call, Flavor.ALLOCATED, null, size, unit);
  }

  /** Makes a window to which each rank attaches buffers later. */
  public static Window dynamic(Communicator parent, String call) {
    return create(parent, call, Flavor.DYNAMIC, null, 0, 1);
  }

  private static Window create(
      Communicator parent, String call, Flavor flavor, Buffer buffer, long size, long unit) {
    if (parent instanceof Intercommunicator) {
      throw new MessagingException(
          ErrorClass.COMM, "an intercommunicator has no windows; merge it first");
    }
    return parent.collective(call, () -> new Window(
        new WindowParts(parent, call, flavor, size, unit, () -> ExposedMemory.of(buffer, size))));
  }

  /** Returns this window if it can be used, or throws. */
  public Window usable() {
    comm.inOpenSession();
    if (comm.isFreed()) {
      throw new MessagingException(
          ErrorClass.WIN, "the window has been freed; free it after its last use");
    }
    return this;
  }

  /** Returns the window's own communicator. */
  public Communicator communicator() {
    return comm;
  }

  public WindowEpochs epochs() {
    return epochs;
  }

  /** Returns the address of this rank's memory, or 0 if the window is dynamic. */
  public long address() {
    return parts.isDynamic() ? 0 : parts.memories[comm.rank()].address();
  }

  /** Returns the bytes of this rank's memory, or 0 if the window is dynamic. */
  public long size() {
    return parts.sizeAt(comm.rank());
  }

  /** Returns the bytes that a displacement at this rank counts. */
  public long unit() {
    return parts.unitAt(comm.rank());
  }

  /** Adds so many bytes of a buffer to a dynamic window, after the last that is attached. */
  public void attach(Buffer buffer, long size) {
    checkDynamic();
    ExposedMemory memory = ExposedMemory.of(buffer, WindowParts.checkSize(size));
    if (memory.size() < size || parts.attached.overlaps(memory)) {
      memory.leave();
      throw new MessagingException(
          ErrorClass.RMA_ATTACH,
          memory.size() < size
              ? "the size is " + size + " bytes, but the buffer has " + memory.size()
                  + "; pass a smaller size"
              : "part of the buffer is attached already; detach that first");
    }
    parts.attached.add(memory);
  }

  /** Takes a buffer out of a dynamic window. The others keep their displacements. */
  public void detach(Buffer buffer) {
    checkDynamic();
    parts.attached.remove(buffer);
  }

  private void checkDynamic() {
    if (!parts.isDynamic()) {
      throw new MessagingException(
          ErrorClass.RMA_FLAVOR, "the window is not dynamic; make it with new Win(info, comm)");
    }
  }

  /** Orders this rank's own loads and stores in the window with the other ranks' operations. */
  public void sync() {
    VarHandle.fullFence();
  }

  /** Frees the window, once all ranks call this. */
  public void free(String call) {
    comm.collective(call, () -> {
      epochs.checkIdle();
      for (int target = 0; target < comm.size(); target++) {
        epochs.finishAt(target, false);
      }
      comm.team.barrier();
      return null;
    });
    comm.session.windows.remove(parts);
    parts.close();
    comm.free();
  }

  /** Copies the origin's items to a target, whose items may have room for more. */
  public void put(
      Object from, int fromCount, AbstractDatatype fromType,
      int target, long displacement, int count, AbstractDatatype type) {
    long bytes = checkFit("origin", fromCount, fromType, "target", count, type);
    issue(
        Access.PUT.operation(), target, displacement, count, type, bytes,
        from, fromCount, fromType, null, 0, type);
  }

  /** Copies a target's items to the origin, whose items may have room for more. */
  public void get(
      Object to, int toCount, AbstractDatatype toType,
      int target, long displacement, int count, AbstractDatatype type) {
    long bytes = checkFit("target", count, type, "origin", toCount, toType);
    issue(
        Access.GET.operation(), target, displacement, count, type, bytes,
        null, 0, type, to, toCount, toType);
  }

  /** Updates a target's items. The access is REDUCE with a built-in operation, or REPLACE. */
  public void accumulate(
      Object from, int fromCount, AbstractDatatype fromType,
      int target, long displacement, int count, AbstractDatatype type,
      Access access, AbstractOp op) {
    if (access == Access.NO_OP) {
      throw new MessagingException(
          ErrorClass.OP, "MPI.NO_OP only fetches; pass it to getAccumulate or fetchAndOp");
    }
    long bytes = checkFit("origin", fromCount, fromType, "target", count, type);
    issue(
        operationOf(access, op, fromType, type), target, displacement, count, type, bytes,
        from, fromCount, fromType, null, 0, type);
  }

  /** Like {@link #accumulate}, and fetches what the items were. NO_OP ignores the origin. */
  public void getAccumulate(
      Object from, int fromCount, AbstractDatatype fromType,
      Object to, int toCount, AbstractDatatype toType,
      int target, long displacement, int count, AbstractDatatype type,
      Access access, AbstractOp op) {
    long bytes = checkFit("target", count, type, "result", toCount, toType);
    boolean hasOperand = access != Access.NO_OP;
    AbstractDatatype operandType = hasOperand ? fromType : type;
    if (hasOperand && checkFit("origin", fromCount, fromType, "target", count, type) < bytes) {
      throw new MessagingException(
          ErrorClass.COUNT,
          "the origin has " + fromType.bytes(fromCount) + " bytes, but the target " + bytes
              + "; pass counts that give both the same values");
    }
    checkBasic(toType, type);
    issue(
        operationOf(access, op, operandType, type), target, displacement, count, type, bytes,
        hasOperand ? from : null, hasOperand ? fromCount : 0, operandType, to, toCount, toType);
  }

  /** Is {@link #getAccumulate} of one value. */
  public void fetchAndOp(
      Object from, Object to, AbstractDatatype type, int target, long displacement,
      Access access, AbstractOp op) {
    checkPredefined(type);
    boolean hasOperand = access != Access.NO_OP;
    issue(
        operationOf(access, op, type, type), target, displacement, 1, type, type.size,
        hasOperand ? from : null, hasOperand ? 1 : 0, type, to, 1, type);
  }

  /** Stores one value at a target if that holds the expected one, and fetches what it held. */
  public void compareAndSwap(
      Object from, Object expected, Object to, AbstractDatatype type,
      int target, long displacement) {
    checkPredefined(type);
    if (type.basic.compareTo(BasicType.LONG) > 0) {
      throw new MessagingException(
          ErrorClass.TYPE,
          type.basic + " cannot be compared; pass an integer type, such as MPI.LONG for its bits");
    }
    synchronized (operands) {
      if (target != Channel.PROC_NULL) {
        operands.pack(0, from, 1, type.layout);
        operands.pack(type.size, expected, 1, type.layout);
      }
      issue(
          Access.COMPARE_AND_SWAP.operation(), target, displacement, 1, type, type.size,
          operands.bytes(), 2, type, to, 1, type);
    }
  }

  private static void checkPredefined(AbstractDatatype type) {
    if (!AbstractDatatype.check(type).predefined || type.basic == null) {
      throw new MessagingException(
          ErrorClass.TYPE, "the datatype is not predefined; pass one such as MPI.LONG");
    }
  }

  /** Returns the bytes of the items that are read, which must fit those that are written. */
  private static long checkFit(
      String source, int fromCount, AbstractDatatype fromType,
      String sink, int toCount, AbstractDatatype toType) {
    long bytes = AbstractDatatype.check(fromType).bytes(fromCount);
    long room = AbstractDatatype.check(toType).bytes(toCount);
    if ((fromCount | toCount) < 0) {
      throw new MessagingException(
          ErrorClass.COUNT,
          "the count is " + Math.min(fromCount, toCount) + "; pass a count of 0 or more");
    }
    if (fromType.basic != toType.basic && isNumber(fromType.basic) && isNumber(toType.basic)) {
      throw mismatch(fromType, toType);
    }
    if (bytes > room) {
      throw new MessagingException(
          ErrorClass.TRUNCATE,
          "the " + source + " has " + bytes + " bytes, but the " + sink + " takes " + room
              + "; pass a larger count for the " + sink);
    }
    return bytes;
  }

  /** Bytes may stand for anything, and a complex number or a pair for its halves. */
  private static boolean isNumber(BasicType basic) {
    return basic != null && basic != BasicType.UNSIGNED_BYTE
        && basic.compareTo(BasicType.DOUBLE) <= 0;
  }

  private static void checkBasic(AbstractDatatype one, AbstractDatatype other) {
    if (one.basic != other.basic && one.size > 0 && other.size > 0) {
      throw mismatch(one, other);
    }
    if (other.basic == null && other.size > 0) {
      throw new MessagingException(
          ErrorClass.TYPE,
          "the datatype mixes types; accumulate each predefined type in a call of its own");
    }
  }

  private static MessagingException mismatch(AbstractDatatype one, AbstractDatatype other) {
    return new MessagingException(
        ErrorClass.TYPE,
        "one datatype is made of " + nameOf(one.basic) + ", and another of " + nameOf(other.basic)
            + "; build all from the same predefined type");
  }

  private static String nameOf(BasicType basic) {
    return basic == null ? "several types" : basic == BasicType.UNSIGNED_BYTE ? "BYTE" : "" + basic;
  }

  private static int operationOf(
      Access access, AbstractOp op, AbstractDatatype fromType, AbstractDatatype type) {
    checkBasic(fromType, type);
    if (access != Access.REDUCE) {
      return access.operation();
    }
    if (op == null || op.reduction == null) {
      throw new MessagingException(
          ErrorClass.OP,
          "the operation is " + (op == null ? "null" : "user-defined")
              + "; pass a built-in one such as MPI.SUM, or MPI.REPLACE");
    }
    int operation = type.size == 0 ? 0 : Access.reducing(op.reduction, type.basic);
    if (operation < 0) {
      throw new MessagingException(
          ErrorClass.OP,
          "MPI." + op.reduction + " is not defined on " + nameOf(type.basic)
              + "; pass another operation or datatype");
    }
    return operation;
  }

  private void issue(
      int operation, int target, long displacement, int count, AbstractDatatype type, long bytes,
      Object from, int fromCount, AbstractDatatype fromType,
      Object to, int toCount, AbstractDatatype toType) {
    if (target == Channel.PROC_NULL) {
      return;
    }
    epochs.admit(comm.checkRank("target", target));
    if (bytes == 0) {
      return;
    }
    Layout layout = type.layout;
    long offset = displacement * parts.unitAt(target);
    if (displacement < 0 || displacement > Long.MAX_VALUE >> 24 || offset >> 50 != 0
        || !parts.isDynamic()
            && (ExposedMemory.first(offset, count, layout) < 0
                || ExposedMemory.end(offset, count, layout) > parts.sizeAt(target))) {
      throw outside(target, displacement, count, layout);
    }
    ExposedMemory memory = parts.memories[target];
    if (memory == null && target == parts.link.rank) {
      Attached.Part part = parts.attached.find(offset, count, layout);
      if (part == null) {
        throw Attached.miss(target, offset);
      }
      memory = part.memory();
      offset -= part.start();
    }
    if (memory != null) {
      memory.access(
          operation, parts.controls[target], offset, count, layout, bytes,
          from, 0, fromCount, fromType.layout, to, 0, toCount, toType.layout);
      return;
    }
    Items.check(from, 0, fromCount, fromType);
    Items.checkWritable(to, 0, toCount, toType);
    parts.batch(target).add(
        operation, offset, count, layout, bytes,
        from, fromCount, fromType.layout, to, toCount, toType.layout);
  }

  private MessagingException outside(int target, long displacement, int count, Layout layout) {
    if (displacement < 0) {
      return new MessagingException(
          ErrorClass.DISP, "the displacement is " + displacement + "; pass 0 or more");
    }
    long offset = displacement * parts.unitAt(target);
    return new MessagingException(
        ErrorClass.RMA_RANGE,
        "displacement " + displacement + " and count " + count + " cover bytes "
            + ExposedMemory.first(offset, count, layout) + " to "
            + (ExposedMemory.end(offset, count, layout) - 1) + ", but the window of rank " + target
            + " has " + parts.sizeAt(target) + " bytes in units of " + parts.unitAt(target)
            + "; pass a smaller displacement or count");
  }
}
