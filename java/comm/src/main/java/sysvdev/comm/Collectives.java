package sysvdev.comm;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import sysvdev.codec.Bytes;
import sysvdev.codec.Packet;
import sysvdev.codec.PacketHolder;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/**
 * The collectives of a communicator that is {@link Communicator#usable}. One that fails here also
 * fails on the ranks that need this one, where {@code name} names it. The root is 0 in a collective
 * that has none. Short calls on primitives allocate nothing, which is why these do not pass a
 * lambda to {@code Communicator.collective}.
 *
 * <p>A method that takes a mode gives the ticket for an {@link AbstractRequest}, like a send. The
 * same method without one blocks. Objects go only in blocking calls of an intracommunicator.
 */
public final class Collectives {
  /** As a mode: the call returns when this rank's part is complete. */
  public static final int BLOCKING = 0;

  /** As a mode: the call only starts. It goes on in the background, and keeps its buffers alive. */
  public static final int NON_BLOCKING = Team.NON_BLOCKING;

  /** As the root on an intercommunicator: the caller. The rest of its group pass PROC_NULL. */
  public static final int ROOT = -4;

  /**
   * As the send buffer, or the receive buffer of a SCATTER: the call has only its other buffer. A
   * rank that needs both finds its own block or its operand there. Any other rank uses it as its
   * plain send or receive buffer.
   */
  public static final Object IN_PLACE = new Object();

  private Collectives() {}

  /** Returns once all ranks have called it. */
  public static void barrier(Communicator on, String name) {
    barrier(on, name, BLOCKING);
  }

  /** Is complete once all ranks have called it. */
  public static long barrier(Communicator on, String name, int mode) {
    Team team = on.begin();
    try {
      if (mode == NON_BLOCKING) {
        return team.startBarrier();
      }
      team.barrier();
      return Endpoint.DONE;
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Checks that a call suits the communicator. Returns its root in the team, or PROC_NULL. */
  private static int prepare(Communicator on, Collective call, int root) {
    if (call.isAmongNeighbours()) {
      meetNeighbours(on);
    }
    if (!(on instanceof Intercommunicator inter)) {
      return on.checkRank("root", root);
    }
    if (call == Collective.SCAN || call == Collective.EXSCAN) {
      throw new MessagingException(
          ErrorClass.COMM, "a scan is not defined on an Intercomm; merge its groups first");
    }
    return inter.rootInUnion(call.hasRoot(), root);
  }

  private static void meetNeighbours(Communicator on) {
    Topology topology = on.topology();
    if (topology == null) {
      throw new MessagingException(
          ErrorClass.TOPOLOGY,
          on.name + " has no topology, and so no neighbours; make a grid or a graph of it first");
    }
    if (!on.team.hasPeers()) {
      on.team.setPeers(
          topology.sources(on.rank()), topology.destinations(on.rank()),
          topology instanceof CartTopology);
    }
  }

  /** Returns the team's mode for a call. */
  private static int modeOn(Communicator on, int mode) {
    return on instanceof Intercommunicator ? mode | Team.ACROSS : mode;
  }

  private static void refuseInPlaceAcross(int mode) {
    if ((mode & Team.ACROSS) != 0) {
      throw new MessagingException(
          ErrorClass.BUFFER, "an Intercomm has no in-place form of this call; pass two buffers");
    }
  }

  private static void refuseObjectsUnlessPlain(int mode) {
    if (mode != BLOCKING) {
      throw new MessagingException(
          ErrorClass.TYPE,
          "MPI.OBJECT and reductions of MPI.PACKED need a blocking call with two buffers, on an"
              + " Intracomm; make such a call, or pass primitives");
    }
  }

  /** Copies the root's items to every rank. */
  public static void bcast(
      Communicator on, String name, int root,
      Object buf, int offset, int count, AbstractDatatype type) {
    bcast(on, name, BLOCKING, root, buf, offset, count, type);
  }

  /** Does the same in any mode. */
  public static long bcast(
      Communicator on, String name, int mode, int root,
      Object buf, int offset, int count, AbstractDatatype type) {
    Team team = on.begin();
    try {
      int how = modeOn(on, mode);
      int at = prepare(on, Collective.BCAST, root);
      if (at == Channel.PROC_NULL) {
        return Endpoint.DONE;
      }
      if (AbstractDatatype.check(type).primitive) {
        return team.run(
            how, Collective.BCAST, at, null,
            buf, offset, count, type.layout, buf, offset, count, type.layout);
      }
      return bcastEncoded(team, how, Blocks.even(buf, offset, count, type, 1), at);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Broadcasts what cannot go straight from buffer to buffer. */
  private static long bcastEncoded(Team team, int mode, Blocks data, int root) {
    boolean sends = team.rank() == root;
    if (!(data.buffer() instanceof PacketHolder whole && data.type().element == Element.PACKED)) {
      return run(
          team, mode, Collective.BCAST, root,
          sends ? data : Blocks.NONE, sends ? Blocks.NONE : data);
    }
    if (mode != BLOCKING) {
      throw new MessagingException(
          ErrorClass.BUFFER, "an mpjbuf.Buffer needs the blocking Bcast; pack into a byte[]");
    }
    ByteBuffer header = ByteBuffer.allocate(2 * Integer.BYTES);
    Bytes out = new Bytes();
    if (sends) {
      header.putInt(whole.packet().writeTo(out)).putInt(out.size());
    }
    team.bcast(header.array(), 0, header.capacity(), Channel.PACKED, root);
    int length = header.getInt(Integer.BYTES);
    byte[] message = sends ? out.array() : new byte[length];
    team.bcast(message, 0, length, Channel.PACKED, root);
    if (!sends) {
      whole.load(new Packet(message, Element.PACKED, header.getInt(0)));
    }
    return Endpoint.DONE;
  }

  /** Runs a collective that moves equal blocks, which follow one another, and combines nothing. */
  public static void moveEven(
      Communicator on, String name, Collective call, int root,
      Object from, int fromOffset, int fromCount, AbstractDatatype fromType,
      Object to, int toOffset, int toCount, AbstractDatatype toType) {
    moveEven(
        on, name, BLOCKING, call, root,
        from, fromOffset, fromCount, fromType, to, toOffset, toCount, toType);
  }

  /** Does the same in any mode. */
  public static long moveEven(
      Communicator on, String name, int mode, Collective call, int root,
      Object from, int fromOffset, int fromCount, AbstractDatatype fromType,
      Object to, int toOffset, int toCount, AbstractDatatype toType) {
    Team team = on.begin();
    try {
      int how = modeOn(on, mode);
      int at = prepare(on, call, root);
      if (at == Channel.PROC_NULL) {
        return Endpoint.DONE;
      }
      if (from == IN_PLACE || to == IN_PLACE) {
        return moveInPlace(
            team, how, call, at,
            to == IN_PLACE
                ? Blocks.even(from, fromOffset, fromCount, fromType, 1)
                : Blocks.even(to, toOffset, toCount, toType, 1));
      }
      if (AbstractDatatype.isPrimitive(fromType) && AbstractDatatype.isPrimitive(toType)) {
        return team.run(
            how, call, at, null,
            from, fromOffset, fromCount, fromType.layout, to, toOffset, toCount, toType.layout);
      }
      return run(
          team, how, call, at,
          Blocks.even(from, fromOffset, fromCount, fromType, team.blocksSent(how, call, at)),
          Blocks.even(to, toOffset, toCount, toType, team.blocksReceived(how, call, at)));
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /**
   * Runs such a collective on blocks with their own counts and displacements. A buffer that has one
   * block has a count instead. A rank may pass null for a buffer that it does not use.
   */
  public static void moveUneven(
      Communicator on, String name, Collective call, int root,
      Object from, int fromOffset, int fromCount, int[] fromCounts, int[] fromDispls,
      AbstractDatatype fromType,
      Object to, int toOffset, int toCount, int[] toCounts, int[] toDispls,
      AbstractDatatype toType) {
    moveUneven(
        on, name, BLOCKING, call, root, from, fromOffset, fromCount, fromCounts, fromDispls,
        fromType, to, toOffset, toCount, toCounts, toDispls, toType);
  }

  /** Does the same in any mode. */
  public static long moveUneven(
      Communicator on, String name, int mode, Collective call, int root,
      Object from, int fromOffset, int fromCount, int[] fromCounts, int[] fromDispls,
      AbstractDatatype fromType,
      Object to, int toOffset, int toCount, int[] toCounts, int[] toDispls,
      AbstractDatatype toType) {
    Team team = on.begin();
    try {
      int how = modeOn(on, mode);
      int at = prepare(on, call, root);
      if (at == Channel.PROC_NULL) {
        return Endpoint.DONE;
      }
      int sent = team.blocksSent(how, call, at);
      int received = team.blocksReceived(how, call, at);
      if (call.sendsMany()) {
        Blocks.checkEntries(fromCounts, fromDispls, sent);
      }
      if (call.receivesMany()) {
        Blocks.checkEntries(toCounts, toDispls, received);
      }
      if (from == IN_PLACE || to == IN_PLACE) {
        return moveInPlace(
            team, how, call, at,
            to == IN_PLACE
                ? Blocks.of(from, fromOffset, fromCount, fromCounts, fromDispls, fromType, 1)
                : Blocks.of(to, toOffset, toCount, toCounts, toDispls, toType, 1));
      }
      if (AbstractDatatype.isPrimitive(fromType) && AbstractDatatype.isPrimitive(toType)
          && team.runIfShort(
              how, call, at, null,
              from, fromOffset, fromCount, fromCounts, fromDispls, fromType.layout,
              to, toOffset, toCount, toCounts, toDispls, toType.layout)) {
        return Endpoint.DONE;
      }
      return run(
          team, how, call, at,
          Blocks.of(from, fromOffset, fromCount, fromCounts, fromDispls, fromType, sent),
          Blocks.of(to, toOffset, toCount, toCounts, toDispls, toType, received));
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Runs a GATHER, SCATTER or ALLGATHER on one buffer, whose number of blocks is yet to be set. */
  private static long moveInPlace(Team team, int mode, Collective call, int root, Blocks buffer) {
    boolean scatters = call == Collective.SCATTER;
    if (call.hasRoot() && team.rank() != root) {
      if (buffer.counts() != null) {
        throw new MessagingException(
            ErrorClass.ARG, "only the root passes arrays of counts; pass this rank's own count");
      }
      return run(
          team, mode, call, root, scatters ? Blocks.NONE : buffer, scatters ? buffer : Blocks.NONE);
    }
    Blocks all = buffer.withNumber(
        scatters ? team.blocksSent(mode, call, root) : team.blocksReceived(mode, call, root));
    int inPlace = mode | Team.IN_PLACE;
    if (call.hasRoot()) {
      return run(
          team, inPlace, call, root, scatters ? all : Blocks.NONE, scatters ? Blocks.NONE : all);
    }
    refuseInPlaceAcross(mode);
    if (all.areObjects()) {
      refuseObjectsUnlessPlain(inPlace);
    }
    Region receive = all.region();
    return team.run(inPlace, call, root, null, all.only(team.rank()).region(), receive);
  }

  private static long run(
      Team team, int mode, Collective call, int root, Blocks send, Blocks receive) {
    if (!send.areObjects() && !receive.areObjects()) {
      return team.run(mode, call, root, null, send.region(), receive.region());
    }
    refuseObjectsUnlessPlain(mode);
    new ObjectCollectives(team, call, root).run(send, receive);
    return Endpoint.DONE;
  }

  /** Runs an ALLTOALL whose blocks have untyped datatypes of their own, at offsets in bytes. */
  public static long moveMixed(
      Communicator on, String name, int mode,
      Object from, int[] fromCounts, int[] fromOffsets, AbstractDatatype[] fromTypes,
      Object to, int[] toCounts, int[] toOffsets, AbstractDatatype[] toTypes) {
    Team team = on.begin();
    try {
      prepare(on, Collective.ALLTOALL, 0);
      Region[] send = Blocks.mixed(from, fromCounts, fromOffsets, fromTypes, on.remoteSize());
      Region[] receive = Blocks.mixed(to, toCounts, toOffsets, toTypes, on.remoteSize());
      // Open MPI copies what it sends from the heap, so programs pass one array on both sides.
      if (!(from instanceof Buffer nio && nio.isDirect()) && Region.mayOverlap(from, to)) {
        Arrays.setAll(send, block -> Blocks.packed(send[block]));
      }
      return team.exchange(modeOn(on, mode), send, receive);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Runs a REDUCE, ALLREDUCE, SCAN or EXSCAN. */
  public static void reduce(
      Communicator on, String name, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    reduce(on, name, BLOCKING, call, root, from, fromOffset, to, toOffset, count, type, op);
  }

  /** Does the same in any mode. */
  public static long reduce(
      Communicator on, String name, int mode, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    Team team = on.begin();
    try {
      int how = modeOn(on, mode);
      int at = prepare(on, call, root);
      if (at == Channel.PROC_NULL) {
        return Endpoint.DONE;
      }
      if (from == IN_PLACE && call != Collective.REDUCE) {
        refuseInPlaceAcross(how);
      }
      Object source = from == IN_PLACE ? to : from;
      int origin = from == IN_PLACE ? toOffset : fromOffset;
      if (AbstractOp.isBuiltIn(op, type)) {
        return team.run(
            how | Team.modeOf(type.basic), call, at, op.reduction,
            source, origin, count, type.layout, to, toOffset, count, type.layout);
      }
      return reduceByFunction(on, how, call, at, source, origin, to, toOffset, count, type, op);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  private static long reduceByFunction(
      Communicator on, int mode, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    Team team = on.everyone().team;
    int received = team.blocksReceived(mode, call, root);
    if (type.primitive) {
      return UserReduction.run(
          on, mode, call, root, op,
          Region.even(from, fromOffset, count, type.layout, team.blocksSent(mode, call, root)),
          Region.even(to, toOffset, count, type.layout, received), count, type);
    }
    refuseObjectsUnlessPlain(mode);
    ObjectReduction.run(
        team, call, root, op, Items.of(from, fromOffset, count, type),
        received > 0 ? Items.writable(to, toOffset, count, type) : null);
    return Endpoint.DONE;
  }

  /** Combines the ranks' items, and deals the result out in blocks of the given lengths. */
  public static void reduceScatter(
      Communicator on, String name, Object from, int fromOffset, Object to, int toOffset,
      int[] counts, AbstractDatatype type, AbstractOp op) {
    reduceScatter(on, name, BLOCKING, from, fromOffset, to, toOffset, counts, type, op);
  }

  /** Does the same in any mode. */
  public static long reduceScatter(
      Communicator on, String name, int mode, Object from, int fromOffset, Object to, int toOffset,
      int[] counts, AbstractDatatype type, AbstractOp op) {
    Team team = on.begin();
    try {
      prepare(on, Collective.REDUCE_SCATTER, 0);
      Blocks.checkEntries("counts", counts, on.size());
      int count = counts[on.rank()];
      boolean isBuiltIn = AbstractOp.isBuiltIn(op, type);
      int how = modeOn(on, mode) | (isBuiltIn ? Team.modeOf(type.basic) : 0);
      Object source = from == IN_PLACE ? to : from;
      int origin = from == IN_PLACE ? toOffset : fromOffset;
      if (isBuiltIn
          && team.runIfShort(
              how, Collective.REDUCE_SCATTER, 0, op.reduction,
              source, origin, 0, counts, null, type.layout,
              to, toOffset, count, null, null, type.layout)) {
        return Endpoint.DONE;
      }
      if (from == IN_PLACE) {
        refuseInPlaceAcross(how);
        how |= Team.IN_PLACE;
      }
      return reduceScatterBlocks(
          on, how, op, Blocks.adjacent(source, origin, counts, type, on.size()), to, toOffset);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  private static long reduceScatterBlocks(
      Communicator on, int mode, AbstractOp op, Blocks send, Object to, int toOffset) {
    Team team = on.everyone().team;
    AbstractDatatype type = send.type();
    int count = send.counts()[on.rank()];
    if (!type.primitive) {
      refuseObjectsUnlessPlain(mode);
      ObjectReduction.reduceScatter(team, op, send, Items.writable(to, toOffset, count, type));
      return Endpoint.DONE;
    }
    Region operands = ((mode & Team.ACROSS) == 0 ? send : send.joined()).region();
    Region result = Region.of(to, toOffset, count, type.layout);
    return op.reduction != null
        ? team.run(mode, Collective.REDUCE_SCATTER, 0, op.reduction, operands, result)
        : UserReduction.run(
            on, mode, Collective.REDUCE_SCATTER, 0, op, operands, result, count, type);
  }

  /** Does the same with one count for every rank. */
  public static long reduceScatterBlock(
      Communicator on, String name, int mode, Object from, int fromOffset, Object to, int toOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    int[] counts = new int[on.size()];
    Arrays.fill(counts, count);
    return reduceScatter(on, name, mode, from, fromOffset, to, toOffset, counts, type, op);
  }

  /** Sets each item of {@code inout} to {@code in[i] op inout[i]}, on this rank alone. */
  public static void reduceLocal(
      Object in, int inOffset, Object inout, int inoutOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    boolean isBuiltIn = AbstractOp.isBuiltIn(op, type);
    if (!type.primitive) {
      Items.check(in, inOffset, count, type);
      Items.checkWritable(inout, inoutOffset, count, type);
      op.applyFunction(in, inOffset, inout, inoutOffset, count, type);
      return;
    }
    Region earlier = Region.of(in, inOffset, count, type.layout);
    Region later = Region.of(inout, inoutOffset, count, type.layout);
    if (isBuiltIn) {
      Team.reduceLocal(Team.modeOf(type.basic), op.reduction, null, earlier, later);
    } else {
      Team.reduceLocal(0, null, UserReduction.of(op, count, type), earlier, later);
    }
  }
}
