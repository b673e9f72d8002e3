package sysvdev;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BinaryOperator;

/**
 * The ranks of a communicator and their collectives. Each member receives on a context of its own
 * choice, so making a team needs no agreement beyond telling one another those contexts.
 *
 * <p>Members call collectives in the same order, one thread at a time. Calls, roots, elements or
 * lengths that disagree throw {@link MessagingException}. Send regions are never written, and may
 * share a buffer with the receive region. Where only the root needs a region, the others' is
 * ignored; pass {@link Region#NONE}.
 */
public final class Team {
  /** The calls, in the order of {@code Call} in the native library. */
  private enum Call {
    BARRIER, BCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN
  }

  private static final int SAME_BUFFER = 1 << 8;

  private final Endpoint endpoint;
  private final int context;
  private final int[] ranks;
  private final int[] contexts;
  private final int[] positions;
  private final int rank;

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
    this.ranks = ranks.clone();
    this.contexts = Arrays.copyOf(contexts, ranks.length);
    positions = new int[endpoint.size()];
    Arrays.fill(positions, -1);
    for (int i = 0; i < this.ranks.length; i++) {
      positions[this.ranks[i]] = i;
    }
    rank = positions[endpoint.rank()];
    register(endpoint, endpoint.handle, name.toString(), context, this.ranks, this.contexts);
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
    return positions[jobRank];
  }

  /** Returns when all members have called it. */
  public void barrier() {
    synchronize(endpoint, endpoint.handle, context);
  }

  /**
   * Copies the root's block to every member.
   *
   * @param data one block, read at the root and written elsewhere
   * @param root a rank in the team
   */
  public void bcast(Region data, int root) {
    run(Call.BCAST, root, 0, rank == root ? data : Region.NONE, rank == root ? Region.NONE : data);
  }

  /**
   * Collects a block from each member at the root.
   *
   * @param send one block
   * @param receive at the root, a block for each member
   * @param root a rank in the team
   */
  public void gather(Region send, Region receive, int root) {
    run(Call.GATHER, root, 0, send, rank == root ? receive : Region.NONE);
  }

  /**
   * Deals the root's blocks out.
   *
   * @param send at the root, a block for each member
   * @param receive one block
   * @param root a rank in the team
   */
  public void scatter(Region send, Region receive, int root) {
    run(Call.SCATTER, root, 0, rank == root ? send : Region.NONE, receive);
  }

  /**
   * Collects a block from each member at every member.
   *
   * @param send one block
   * @param receive a block for each member
   */
  public void allgather(Region send, Region receive) {
    run(Call.ALLGATHER, 0, 0, send, receive);
  }

  /**
   * Passes a block from each member to each member.
   *
   * @param send a block for each member
   * @param receive a block for each member
   */
  public void alltoall(Region send, Region receive) {
    run(Call.ALLTOALL, 0, 0, send, receive);
  }

  /**
   * Combines the members' blocks, element by element, at the root.
   *
   * @param send one block
   * @param receive at the root, one block of the same length
   * @param reduction the operation; one that does not suit the element throws
   * @param root a rank in the team
   */
  public void reduce(Region send, Region receive, Reduction reduction, int root) {
    run(Call.REDUCE, root, reduction.ordinal(), send, rank == root ? receive : Region.NONE);
  }

  /**
   * Combines opaque values of any length at the root, in rank order.
   *
   * @param value the caller's value
   * @param combine an associative function of an earlier and a later value
   * @param root a rank in the team
   * @return the result at the root, and null elsewhere
   */
  public byte[] reduce(byte[] value, BinaryOperator<byte[]> combine, int root) {
    return fold(Call.REDUCE, root, value, combine);
  }

  /**
   * Combines the members' blocks, element by element, at every member.
   *
   * @param send one block
   * @param receive one block of the same length
   * @param reduction the operation
   */
  public void allreduce(Region send, Region receive, Reduction reduction) {
    run(Call.ALLREDUCE, 0, reduction.ordinal(), send, receive);
  }

  /**
   * Combines opaque values at every member, in rank order.
   *
   * @param value the caller's value
   * @param combine an associative function of an earlier and a later value
   * @return the result
   */
  public byte[] allreduce(byte[] value, BinaryOperator<byte[]> combine) {
    return fold(Call.ALLREDUCE, 0, value, combine);
  }

  /**
   * Combines each member's block for member i at member i.
   *
   * @param send a block for each member
   * @param receive one block, as long as the caller's own in {@code send}
   * @param reduction the operation
   */
  public void reduceScatter(Region send, Region receive, Reduction reduction) {
    run(Call.REDUCE_SCATTER, 0, reduction.ordinal(), send, receive);
  }

  /**
   * Combines the blocks of members 0 to i at member i.
   *
   * @param send one block
   * @param receive one block of the same length
   * @param reduction the operation
   */
  public void scan(Region send, Region receive, Reduction reduction) {
    run(Call.SCAN, 0, reduction.ordinal(), send, receive);
  }

  /**
   * Combines the opaque values of members 0 to i at member i.
   *
   * @param value the caller's value
   * @param combine an associative function of an earlier and a later value
   * @return the result
   */
  public byte[] scan(byte[] value, BinaryOperator<byte[]> combine) {
    return fold(Call.SCAN, 0, value, combine);
  }

  private byte[] fold(Call call, int root, byte[] value, BinaryOperator<byte[]> combine) {
    Objects.requireNonNull(value);
    return combine(
        endpoint, endpoint.handle, context, call.ordinal(), root, value, new Combiner(combine));
  }

  private void run(Call call, int root, int reduction, Region send, Region receive) {
    int operation = call.ordinal() | reduction << 4;
    if (!send.isSmall || !receive.isSmall) {
      runOnBuffers(operation, root, send, receive);
      return;
    }
    Mailbox mailbox = endpoint.mailbox();
    mailbox.load(send.buffer, send.index(), send.elements());
    smallCollective(
        endpoint, endpoint.handle, context, operation, root,
        mailbox.address, send.shape(), receive.shape());
    mailbox.store(Mailbox.FIRST_RESULT, receive.buffer, receive.index(), receive.elements());
  }

  private void runOnBuffers(int operation, int root, Region send, Region receive) {
    receive.checkWritable();
    Object from = Buffers.base(send.buffer);
    Object to = Buffers.base(receive.buffer);
    // Two direct buffers can be views of the same memory.
    boolean shared = from == to || from instanceof ByteBuffer && to instanceof ByteBuffer;
    collective(
        endpoint, endpoint.handle, context, operation | (shared ? SAME_BUFFER : 0), root,
        from, send.start(), send.blockBytes, send.form | send.blocks << 8,
        send.layout.plan, send.table,
        to, receive.start(), receive.blockBytes, receive.form | receive.blocks << 8,
        receive.layout.plan, receive.table);
  }

  /** Gives the native library a callback whose result is certain to be an array. */
  private static final class Combiner {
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

  private static native void release(Endpoint endpoint, long handle, int context);

  private static native void synchronize(Endpoint endpoint, long handle, int context);

  private static native void smallCollective(
      Endpoint endpoint, long handle, int context, int operation, int root,
      long mailbox, int sendShape, int receiveShape);

  private static native void collective(
      Endpoint endpoint, long handle, int context, int operation, int root,
      Object from, long fromStart, long fromBytes, int fromForm, long[] fromPlan, long[] fromTable,
      Object to, long toStart, long toBytes, int toForm, long[] toPlan, long[] toTable);

  private static native byte[] combine(
      Endpoint endpoint, long handle, int context, int call, int root,
      byte[] value, Combiner combiner);
}
