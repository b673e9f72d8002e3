package sysvdev.engine;

import static sysvdev.engine.Protocol.BASIC_SHIFT;
import static sysvdev.engine.Protocol.CALL_NUMBER_SHIFT;
import static sysvdev.engine.Protocol.DEFERRED;
import static sysvdev.engine.Protocol.FORM_BITS;
import static sysvdev.engine.Protocol.LOCAL;
import static sysvdev.engine.Protocol.MAY_NOT_BLOCK;
import static sysvdev.engine.Protocol.PAYLOAD_BYTES;
import static sysvdev.engine.Protocol.RECEIVED_BOUNDS;
import static sysvdev.engine.Protocol.REDUCTION_SHIFT;
import static sysvdev.engine.Protocol.SAME_BUFFER;
import static sysvdev.engine.Protocol.SENT_BOUNDS;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BinaryOperator;

/**
 * The ranks of a communicator and their collectives. Each member receives on a context of its own
 * choice, so making a team needs no agreement beyond telling one another those contexts.
 *
 * <p>Members make collective calls in the same order, one thread at a time. Each starts with {@link
 * #begin}, runs any number of collectives, and ends in {@link #giveUp} if anything is thrown.
 * Calls, roots, elements or lengths that disagree throw {@link MessagingException}. Send buffers
 * are never written, and may overlap the receive buffer. {@link Collective} tells how many blocks
 * each buffer has, and where it is ignored.
 *
 * <p>A <em>mode</em> is 0, or a sum of the constants here and {@link #modeOf}. A method that takes
 * one gives a ticket of the {@link Endpoint}, which is {@link Endpoint#DONE} if the call is
 * complete. Until it is, the call keeps its buffers alive, and any thread may run its function.
 */
public final class Team {
  /** In a mode: the call only starts. It is the last collective of its {@link #begin}. */
  public static final int NON_BLOCKING = Protocol.STARTED;

  /** In a mode: the team is both groups of an intercommunicator, and its peers the other one. */
  public static final int ACROSS = Protocol.ACROSS;

  /**
   * In a mode with regions: the caller's own block of a GATHER, SCATTER or ALLGATHER is not copied,
   * or the result of a REDUCE_SCATTER replaces the start of its operands.
   */
  public static final int IN_PLACE = Protocol.IN_PLACE;

  /** More blocks than this do not fit a staged shape. */
  private static final int MOST_STAGED_PEERS = 1024;

  private final Endpoint endpoint;
  private final int context;
  private final int[] ranks;
  private final int[] contexts;

  /** By rank in the job, one more than the rank in the team. */
  private final int[] positions;

  private final int rank;

  /** The number of the current call in the high half, and the context in the low half. */
  private long callId;

  /** The numbers of blocks from and for the peers, or -1 until {@link #setPeers}. */
  private int sources = -1;

  private int destinations = -1;

  /** False if a neighbour is missing, whose block a copy from the staging would overwrite. */
  private boolean mayStagePeers;

  /**
   * Registers a team with an endpoint. This is a local call.
   *
   * @param endpoint the caller's endpoint
   * @param name how reports name the team
   * @param context where the caller receives, from {@link Endpoint#newContext}
   * @param ranks each member's rank in the job. Without the caller's they are the far side of an
   *     intercommunicator, which has no collectives.
   * @param contexts where each member receives
   */
  public Team(Endpoint endpoint, String name, int context, int[] ranks, int[] contexts) {
    this.endpoint = endpoint;
    this.context = context;
    callId = Integer.toUnsignedLong(context);
    this.ranks = ranks.clone();
    this.contexts = Arrays.copyOf(contexts, ranks.length);
    positions = new int[endpoint.size()];
    for (int i = 0; i < this.ranks.length; i++) {
      positions[this.ranks[i]] = i + 1;
    }
    rank = rankOf(endpoint.rank());
    register(endpoint, endpoint.handle, name.toString(), context, this.ranks, this.contexts);
  }

  /**
   * Replaces the contexts of a team that has not been used yet.
   *
   * @param name how reports name the team
   * @param known where each member receives
   */
  public void setContexts(String name, int[] known) {
    System.arraycopy(known, 0, contexts, 0, contexts.length);
    register(endpoint, endpoint.handle, name.toString(), context, ranks, contexts);
  }

  /**
   * Names the caller's neighbours, or the other group of an intercommunicator. Call it once.
   *
   * @param from for each block to receive, a rank in the team; a negative one leaves it as it is
   * @param to for each block to send, likewise
   * @param isGrid whether they are the lower and the upper neighbour in each dimension
   */
  public void setPeers(int[] from, int[] to, boolean isGrid) {
    setPeers(endpoint, endpoint.handle, context, from, to, isGrid);
    sources = from.length;
    destinations = to.length;
    mayStagePeers = Math.max(sources, destinations) <= MOST_STAGED_PEERS
        && Arrays.stream(from).allMatch(member -> member >= 0);
  }

  /**
   * Tells whether {@link #setPeers} has been called.
   *
   * @return true if so
   */
  public boolean hasPeers() {
    return sources >= 0;
  }

  /**
   * Gives the part of a mode that says what a built-in reduction takes untyped bytes for.
   *
   * @param basic the type, or null for the layout's elements
   * @return that part
   */
  public static int modeOf(BasicType basic) {
    return basic == null ? 0 : basic.ordinal() + 1 << BASIC_SHIFT;
  }

  /**
   * Counts the blocks of the caller's send buffer.
   *
   * @param mode the mode
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @return 0 if the buffer is ignored
   */
  public int blocksSent(int mode, Collective call, int root) {
    if ((mode & ACROSS) == 0) {
      return call.blocksSent(rank == root, call.isAmongNeighbours() ? destinations : ranks.length);
    }
    if (rank == root && (call == Collective.GATHER || call == Collective.REDUCE)) {
      return 0;
    }
    return call == Collective.REDUCE_SCATTER ? 1 : call.blocksSent(rank == root, destinations);
  }

  /**
   * Counts the blocks of the caller's receive buffer.
   *
   * @param mode the mode
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @return 0 if the buffer is ignored
   */
  public int blocksReceived(int mode, Collective call, int root) {
    if ((mode & ACROSS) == 0) {
      return call.blocksReceived(rank == root, call.isAmongNeighbours() ? sources : ranks.length);
    }
    boolean isRoot = rank == root;
    return isRoot && call == Collective.SCATTER ? 0 : call.blocksReceived(isRoot, sources);
  }

  /** Releases the team. This is a local call, and transfers under way still complete. */
  public void free() {
    release(endpoint, endpoint.handle, context);
  }

  /**
   * Tells the caller's place.
   *
   * @return its rank in the team, or -1
   */
  public int rank() {
    return rank;
  }

  /**
   * Counts the members.
   *
   * @return their number
   */
  public int size() {
    return ranks.length;
  }

  /**
   * Tells where the caller receives.
   *
   * @return the context to pass to receives and probes
   */
  public int context() {
    return context;
  }

  /**
   * Tells where a member receives.
   *
   * @param member a rank in the team
   * @return the context to pass to sends
   */
  public int contextAt(int member) {
    return contexts[member];
  }

  /**
   * Translates a rank in the team.
   *
   * @param member a rank in the team
   * @return its rank in the job
   */
  public int jobRank(int member) {
    return ranks[member];
  }

  /**
   * Translates a rank in the job.
   *
   * @param jobRank a rank in the job
   * @return its rank in the team, or -1
   */
  public int rankOf(int jobRank) {
    return positions[jobRank] - 1;
  }

  /** Numbers a call. It must come before anything that can fail, or later calls would not match. */
  public void begin() {
    callId += 1L << CALL_NUMBER_SHIFT;
  }

  /**
   * Fails the current call on the members that need this one, unless they have been told.
   *
   * @param call the call's name
   * @param failure what this member is about to throw
   */
  public void giveUp(String call, Throwable failure) {
    try {
      String why =
          failure instanceof MessagingException ? failure.getMessage() : failure.toString();
      giveUp(endpoint, endpoint.handle, callId, call, why);
    } catch (MessagingException | VirtualMachineError e) {
      // The first failure is the one to report. The others notice this member's next call.
    }
  }

  /** Returns when all members have called it. */
  public void barrier() {
    finish(barrier(endpoint, handle(), callId));
  }

  /**
   * Starts a barrier.
   *
   * @return its ticket
   */
  public long startBarrier() {
    return startBarrier(endpoint, endpoint.handle, callId);
  }

  /** Returns null if the call cannot be staged. */
  private Staging stagingFor(Collective call) {
    return call.isAmongNeighbours() && !mayStagePeers ? null : endpoint.staging();
  }

  private long handle() {
    return endpoint.staging() == null ? endpoint.handle | MAY_NOT_BLOCK : endpoint.handle;
  }

  private void finish(long task) {
    if (task != 0) {
      VirtualCalls.finishTask(endpoint, task);
    }
  }

  /**
   * Runs a collective on equal blocks that follow one another. Short ones allocate nothing.
   *
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @param reduction the operation, if the collective has one; one that does not suit throws
   * @param from the send buffer
   * @param fromOffset the origin of its first item
   * @param fromCount the number of items in each of its blocks
   * @param fromLayout the layout of an item
   * @param to the receive buffer
   * @param toOffset the origin of its first item
   * @param toCount the number of items in each of its blocks
   * @param toLayout the layout of an item
   */
  public void run(
      Collective call, int root, Reduction reduction,
      Object from, int fromOffset, int fromCount, Layout fromLayout,
      Object to, int toOffset, int toCount, Layout toLayout) {
    run(
        0, call, root, reduction,
        from, fromOffset, fromCount, fromLayout, to, toOffset, toCount, toLayout);
  }

  /**
   * Does the same in any mode but {@link #IN_PLACE}.
   *
   * @param mode the mode
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @param reduction the operation, if the collective has one; one that does not suit throws
   * @param from the send buffer
   * @param fromOffset the origin of its first item
   * @param fromCount the number of items in each of its blocks
   * @param fromLayout the layout of an item
   * @param to the receive buffer
   * @param toOffset the origin of its first item
   * @param toCount the number of items in each of its blocks
   * @param toLayout the layout of an item
   * @return the ticket
   */
  public long run(
      int mode, Collective call, int root, Reduction reduction,
      Object from, int fromOffset, int fromCount, Layout fromLayout,
      Object to, int toOffset, int toCount, Layout toLayout) {
    int sent = blocksSent(mode, call, root);
    int received = blocksReceived(mode, call, root);
    int operation = mode | operation(call, reduction);
    Staging staging = stagingFor(call);
    long fromBytes = sent * (fromCount * fromLayout.itemBytes);
    long toBytes = received * (toCount * toLayout.itemBytes);
    if (staging == null || fromBytes > PAYLOAD_BYTES || toBytes > PAYLOAD_BYTES
        || sent > 0 && !fromLayout.isInRow(from, fromOffset, (long) sent * fromCount)
        || received > 0 && !toLayout.isInRow(to, toOffset, (long) received * toCount)) {
      return runUnstaged(
          operation, root,
          Region.even(from, fromOffset, fromCount, fromLayout, sent),
          Region.even(to, toOffset, toCount, toLayout, received), null);
    }
    staging.load(0, from, fromOffset, (int) fromBytes >> fromLayout.shift, fromLayout.shift);
    return runStaged(
        staging, operation, root,
        Staging.shape(fromLayout, sent, fromCount * (int) fromLayout.itemBytes),
        Staging.shape(toLayout, received, toCount * (int) toLayout.itemBytes),
        to, toOffset, (int) toBytes >> toLayout.shift, toLayout);
  }

  /** The result has {@code elements} elements. */
  private long runStaged(
      Staging staging, int operation, int root, int sendShape, int receiveShape,
      Object to, int offset, int elements, Layout layout) {
    long ticket = Endpoint.DONE;
    if ((operation & NON_BLOCKING) == 0) {
      stagedCollective(
          endpoint, endpoint.handle, staging.address, callId, operation, root,
          sendShape, receiveShape);
    } else {
      Region result =
          elements == 0 ? Region.NONE : Region.of(to, offset, elements / (int) layout.size, layout);
      ticket = startStaged(
          endpoint, endpoint.handle, staging.address, callId, operation, root,
          sendShape, receiveShape, Buffers.base(result.buffer), result.start(), result.form);
    }
    if (ticket == Endpoint.DONE) {
      staging.store(0, to, offset, elements, layout.shift);
    }
    return ticket;
  }

  /**
   * Runs a collective on any blocks.
   *
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @param reduction the operation, if the collective has one
   * @param send the blocks to send, or {@link Region#NONE} where they are ignored
   * @param receive the blocks to receive, likewise
   */
  public void run(Collective call, int root, Reduction reduction, Region send, Region receive) {
    run(0, call, root, reduction, send, receive);
  }

  /**
   * Does the same in any mode.
   *
   * @param mode the mode
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @param reduction the operation, if the collective has one
   * @param send the blocks to send, or {@link Region#NONE} where they are ignored
   * @param receive the blocks to receive, likewise
   * @return the ticket
   */
  public long run(
      int mode, Collective call, int root, Reduction reduction, Region send, Region receive) {
    return runUnstaged(mode | operation(call, reduction), root, send, receive, null);
  }

  /**
   * Runs an ALLTOALL in which each block has an untyped layout of its own.
   *
   * @param mode any mode but {@link #IN_PLACE}
   * @param send a region of one block for each receiver
   * @param receive the same for each sender; they share no byte with those
   * @return the ticket
   */
  public long exchange(int mode, Region[] send, Region[] receive) {
    Region[] from = send.clone();
    Region[] to = receive.clone();
    Arrays.stream(to).forEach(Region::checkWritable);
    long ticket = startMixed(
        endpoint, endpoint.handle, callId, mode | operation(Collective.ALLTOALL, null),
        MixedRegion.basesOf(from), MixedRegion.tableOf(from),
        MixedRegion.basesOf(to), MixedRegion.tableOf(to));
    Reference.reachabilityFence(from);
    Reference.reachabilityFence(to);
    if ((mode & NON_BLOCKING) != 0 || ticket == Endpoint.DONE) {
      return ticket;
    }
    endpoint.await(ticket, false);
    return Endpoint.DONE;
  }

  /**
   * Runs a collective on uneven blocks if they are short, and then allocates nothing. A buffer
   * whose counts are null is one block of its count. Null displacements mean adjacent blocks.
   *
   * @param mode the mode
   * @param call the collective
   * @param root a rank in the team; 0 if the collective has no root
   * @param reduction the operation, if the collective has one
   * @param from the send buffer
   * @param fromOffset where its displacements count from
   * @param fromCount the number of items in its one block
   * @param fromCounts the number of items in each of its blocks
   * @param fromPlaces the displacement of each of its blocks, in extents
   * @param fromLayout the layout of an item
   * @param to the receive buffer
   * @param toOffset where its displacements count from
   * @param toCount the number of items in its one block
   * @param toCounts the number of items in each of its blocks
   * @param toPlaces the displacement of each of its blocks, in extents
   * @param toLayout the layout of an item
   * @return false if it has done nothing, since the blocks are long or an argument is unusual
   */
  public boolean runIfShort(
      int mode, Collective call, int root, Reduction reduction,
      Object from, int fromOffset, int fromCount, int[] fromCounts, int[] fromPlaces,
      Layout fromLayout,
      Object to, int toOffset, int toCount, int[] toCounts, int[] toPlaces, Layout toLayout) {
    int sent = blocksSent(mode, call, root);
    int received = blocksReceived(mode, call, root);
    Staging staging = (mode & (NON_BLOCKING | ACROSS | IN_PLACE)) == 0 ? stagingFor(call) : null;
    // The counts and displacements are read again while the result is stored.
    if (staging == null || to != null && (to == toCounts || to == toPlaces)) {
      return false;
    }
    int sendShape = staging.measure(
        SENT_BOUNDS, from, fromOffset, fromCount, fromCounts, fromPlaces, fromLayout, sent);
    int receiveShape = staging.measure(
        RECEIVED_BOUNDS, to, toOffset, toCount, toCounts, toPlaces, toLayout, received);
    if (sendShape == 0 || receiveShape == 0) {
      return false;
    }
    staging.copyBlocks(true, from, fromOffset, fromCount, fromCounts, fromPlaces, fromLayout, sent);
    stagedCollective(
        endpoint, endpoint.handle, staging.address, callId, mode | operation(call, reduction), root,
        sendShape, receiveShape);
    staging.copyBlocks(false, to, toOffset, toCount, toCounts, toPlaces, toLayout, received);
    return true;
  }

  /**
   * Runs a reduction by a function of the program's, which need not commute.
   *
   * @param mode the mode
   * @param call a collective that reduces
   * @param root a rank in the team; 0 if the collective has no root
   * @param operands the function, with arrays for the block that this member folds
   * @param send the blocks to send
   * @param receive the block to receive, or {@link Region#NONE} where it is ignored
   * @return the ticket
   */
  public long reduce(
      int mode, Collective call, int root, Operands operands, Region send, Region receive) {
    if (send != Region.NONE && operands.layout != send.layout) {
      throw new IllegalArgumentException("the operands are of another layout");
    }
    Staging staging = endpoint.staging();
    if (mode != 0 || call != Collective.ALLREDUCE || ranks.length != 2 || staging == null
        || send.bytes() == 0 || send.bytes() > PAYLOAD_BYTES / 2
        || !send.layout.isInRow(send.buffer, send.offset, operands.items)
        || !send.layout.isInRow(receive.buffer, receive.offset, operands.items)) {
      return runUnstaged(mode | operation(call, null), root, send, receive, operands);
    }
    allreduceOfTwo(staging, operands, send, receive);
    return Endpoint.DONE;
  }

  /** A call from native code into Java would take longer than the exchange. */
  private void allreduceOfTwo(Staging staging, Operands operands, Region send, Region receive) {
    int bytes = (int) send.bytes();
    int shift = send.layout.shift;
    int elements = bytes >> shift;
    staging.load(0, send.buffer, send.offset, elements, shift);
    stagedCollective(
        endpoint, endpoint.handle, staging.address, callId,
        operation(Collective.ALLREDUCE, null) | DEFERRED, 0,
        Staging.shape(send.layout, 1, bytes), Staging.shape(send.layout, 2, bytes));
    staging.store(0, operands.earlier, operands.offset, elements, shift);
    staging.store(bytes, operands.later, operands.offset, elements, shift);
    operands.combine(operands.items);
    staging.relay(operands.later, operands.offset, receive.buffer, receive.offset, elements, shift);
  }

  /**
   * Sets each item of one block to {@code earlier[i] op later[i]}. It needs no team.
   *
   * @param mode 0, or what {@link #modeOf} gives
   * @param reduction the operation, or null
   * @param operands null, or else the function, with arrays for the block
   * @param earlier the first operand
   * @param later the second, of the same length, and then the result
   */
  public static void reduceLocal(
      int mode, Reduction reduction, Operands operands, Region earlier, Region later) {
    NativeLibrary.load();
    int operation = mode | LOCAL | operation(Collective.REDUCE, reduction);
    collective(null, 0, 0, operation, 0, earlier, later, operands);
  }

  private long runUnstaged(
      int operation, int root, Region send, Region receive, Operands operands) {
    long result = collective(endpoint, handle(), callId, operation, root, send, receive, operands);
    if ((operation & NON_BLOCKING) != 0) {
      return result;
    }
    finish(result);
    return Endpoint.DONE;
  }

  private static long collective(
      Endpoint endpoint, long handle, long id, int operation, int root,
      Region send, Region receive, Operands operands) {
    receive.checkWritable();
    Object from = Buffers.base(send.buffer);
    Object to = Buffers.base(receive.buffer);
    boolean shared = send.mayOverlap(receive);
    boolean has = operands != null;
    Layout layout = has ? operands.layout : send.layout;
    long result = collective(
        endpoint, handle, id, operation | (shared ? SAME_BUFFER : 0), root,
        from, send.start(), send.blockBytes, send.form | send.blocks << FORM_BITS,
        send.layout.plan(), send.table,
        to, receive.start(), receive.blockBytes, receive.form | receive.blocks << FORM_BITS,
        receive.layout.plan(), receive.table,
        operands, has ? operands.earlier : null, has ? operands.later : null,
        has ? Buffers.start(null, operands.offset, layout) : 0,
        has ? Buffers.bytes(operands.items, layout) : 0, layout.code, has ? layout.plan() : 0,
        Math.max(1, layout.itemBytes));
    Reference.reachabilityFence(send.layout);
    Reference.reachabilityFence(receive.layout);
    return result;
  }

  /**
   * Copies the root's items to every other member.
   *
   * @param buffer read at the root and written elsewhere
   * @param offset the origin of the first item
   * @param count the number of items
   * @param layout the layout of an item
   * @param root a rank in the team
   */
  public void bcast(Object buffer, int offset, int count, Layout layout, int root) {
    run(Collective.BCAST, root, null, buffer, offset, count, layout, buffer, offset, count, layout);
  }

  /**
   * Combines encoded values of any length, in rank order.
   *
   * @param call REDUCE, ALLREDUCE, SCAN or EXSCAN
   * @param root a rank in the team; 0 if the collective has no root
   * @param value the caller's value
   * @param combine an associative function of an earlier and a later value
   * @return the result, or null where the collective gives none
   */
  public byte[] fold(Collective call, int root, byte[] value, BinaryOperator<byte[]> combine) {
    Objects.requireNonNull(value);
    Combiner combiner = new Combiner(combine);
    finish(combine(endpoint, handle(), callId, operation(call, null), root, value, combiner));
    return combiner.result;
  }

  private static int operation(Collective call, Reduction reduction) {
    return call.ordinal() | (reduction == null ? 0 : reduction.ordinal() << REDUCTION_SHIFT);
  }

  /** Gives the native library a callback whose result is certain to be an array. */
  static final class Combiner {
    byte[] result;
    private final BinaryOperator<byte[]> function;

    Combiner(BinaryOperator<byte[]> function) {
      this.function = function;
    }

    byte[] apply(byte[] earlier, byte[] later) {
      return Objects.requireNonNull(function.apply(earlier, later));
    }
  }

  // Each takes the endpoint so that it stays reachable, and its handle valid, during the call.

  private static native void register(
      Endpoint endpoint, long handle, String name, int context, int[] ranks, int[] contexts);

  private static native void setPeers(
      Endpoint endpoint, long handle, int context, int[] sources, int[] destinations,
      boolean isGrid);

  private static native void release(Endpoint endpoint, long handle, int context);

  private static native void giveUp(
      Endpoint endpoint, long handle, long id, String call, String why);

  private static native long barrier(Endpoint endpoint, long handle, long id);

  private static native void stagedCollective(
      Endpoint endpoint, long handle, long staging, long id, int operation, int root,
      int sendShape, int receiveShape);

  private static native long collective(
      Endpoint endpoint, long handle, long id, int operation, int root,
      Object from, long fromStart, long fromBytes, int fromForm, long fromPlan, long[] fromTable,
      Object to, long toStart, long toBytes, int toForm, long toPlan, long[] toTable,
      Operands operands, Object earlier, Object later, long operandStart, long operandBytes,
      int operandForm, long operandPlan, long itemBytes);

  private static native long startBarrier(Endpoint endpoint, long handle, long id);

  private static native long startStaged(
      Endpoint endpoint, long handle, long staging, long id, int operation, int root,
      int sendShape, int receiveShape, Object to, long toStart, int toForm);

  private static native long startMixed(
      Endpoint endpoint, long handle, long id, int operation,
      Object[] from, long[] fromTable, Object[] to, long[] toTable);

  private static native long combine(
      Endpoint endpoint, long handle, long id, int call, int root,
      byte[] value, Combiner combiner);
}
