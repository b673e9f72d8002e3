package sysvdev.comm;

import java.nio.ByteBuffer;
import sysvdev.codec.Bytes;
import sysvdev.codec.Packet;
import sysvdev.codec.PacketHolder;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/**
 * The blocking collectives of an intracommunicator that is {@link Communicator#usable}. One that
 * fails here also fails on the ranks that need this one, where {@code name} names it. The root is 0
 * in a collective that has none. Short calls on primitives allocate nothing, which is why these do
 * not pass a lambda to {@code Communicator.collective}.
 */
public final class Collectives {
  private Collectives() {}

  /** Returns once all ranks have called it. */
  public static void barrier(Communicator on, String name) {
    Team team = on.begin();
    try {
      team.barrier();
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Copies the root's items to every rank. */
  public static void bcast(
      Communicator on, String name, int root,
      Object buf, int offset, int count, AbstractDatatype type) {
    Team team = on.begin();
    try {
      on.checkRank("root", root);
      if (AbstractDatatype.check(type).primitive) {
        team.bcast(buf, offset, count, type.layout, root);
      } else {
        bcastEncoded(team, Blocks.even(buf, offset, count, type, 1), root);
      }
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Broadcasts what cannot go straight from buffer to buffer. */
  private static void bcastEncoded(Team team, Blocks data, int root) {
    boolean sends = team.rank() == root;
    if (!(data.buffer() instanceof PacketHolder whole && data.type().element == Element.PACKED)) {
      run(
          team, Collective.BCAST, root, sends ? data : Blocks.NONE, sends ? Blocks.NONE : data);
      return;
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
  }

  /** Runs a GATHER, SCATTER, ALLGATHER or ALLTOALL of equal blocks that follow one another. */
  public static void moveEven(
      Communicator on, String name, Collective call, int root,
      Object from, int fromOffset, int fromCount, AbstractDatatype fromType,
      Object to, int toOffset, int toCount, AbstractDatatype toType) {
    Team team = on.begin();
    try {
      on.checkRank("root", root);
      if (AbstractDatatype.isPrimitive(fromType) && AbstractDatatype.isPrimitive(toType)) {
        team.run(
            call, root, null,
            from, fromOffset, fromCount, fromType.layout, to, toOffset, toCount, toType.layout);
        return;
      }
      int sent = call.blocksSent(team.rank() == root, team.size());
      int received = call.blocksReceived(team.rank() == root, team.size());
      run(
          team, call, root,
          Blocks.even(from, fromOffset, fromCount, fromType, sent),
          Blocks.even(to, toOffset, toCount, toType, received));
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
    Team team = on.begin();
    try {
      boolean isRoot = team.rank() == on.checkRank("root", root);
      int sent = call.blocksSent(isRoot, team.size());
      int received = call.blocksReceived(isRoot, team.size());
      boolean sendsMany = call == Collective.ALLTOALL || call == Collective.SCATTER && isRoot;
      boolean receivesMany = received > 0 && call != Collective.SCATTER;
      if (sendsMany) {
        Blocks.checkEntries(fromCounts, fromDispls, sent);
      }
      if (receivesMany) {
        Blocks.checkEntries(toCounts, toDispls, received);
      }
      if (AbstractDatatype.isPrimitive(fromType) && AbstractDatatype.isPrimitive(toType)
          && team.runIfShort(
              call, root, null,
              from, fromOffset, fromCount, fromCounts, fromDispls, fromType.layout,
              to, toOffset, toCount, toCounts, toDispls, toType.layout)) {
        return;
      }
      run(
          team, call, root,
          Blocks.of(from, fromOffset, fromCount, fromCounts, fromDispls, fromType, sent),
          Blocks.of(to, toOffset, toCount, toCounts, toDispls, toType, received));
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  private static void run(Team team, Collective call, int root, Blocks send, Blocks receive) {
    if (send.areObjects() || receive.areObjects()) {
      new ObjectCollectives(team, call, root).run(send, receive);
    } else {
      team.run(call, root, null, send.region(), receive.region());
    }
  }

  /** Runs a REDUCE, ALLREDUCE or SCAN. */
  public static void reduce(
      Communicator on, String name, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    Team team = on.begin();
    try {
      on.checkRank("root", root);
      if (AbstractOp.isBuiltIn(op, type)) {
        team.run(
            call, root, op.reduction,
            from, fromOffset, count, type.layout, to, toOffset, count, type.layout);
      } else {
        reduceByFunction(on, call, root, from, fromOffset, to, toOffset, count, type, op);
      }
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  private static void reduceByFunction(
      Communicator on, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset,
      int count, AbstractDatatype type, AbstractOp op) {
    int received = call.blocksReceived(on.team.rank() == root, on.team.size());
    if (type.primitive) {
      UserReduction.run(
          on, call, root, op, Region.of(from, fromOffset, count, type.layout),
          Region.even(to, toOffset, count, type.layout, received), count, type);
    } else {
      ObjectReduction.run(
          on.team, call, root, op, Items.of(from, fromOffset, count, type),
          received > 0 ? Items.writable(to, toOffset, count, type) : null);
    }
  }

  /** Combines the ranks' items, and deals the result out in blocks of the given lengths. */
  public static void reduceScatter(
      Communicator on, String name, Object from, int fromOffset, Object to, int toOffset,
      int[] counts, AbstractDatatype type, AbstractOp op) {
    Team team = on.begin();
    try {
      Blocks.checkEntries("counts", counts, team.size());
      int count = counts[team.rank()];
      if (AbstractOp.isBuiltIn(op, type)
          && team.runIfShort(
              Collective.REDUCE_SCATTER, 0, op.reduction,
              from, fromOffset, 0, counts, null, type.layout,
              to, toOffset, count, null, null, type.layout)) {
        return;
      }
      Blocks send = Blocks.adjacent(from, fromOffset, counts, type, team.size());
      if (AbstractOp.isBuiltIn(op, type)) {
        team.run(
            Collective.REDUCE_SCATTER, 0, op.reduction,
            send.region(), Region.of(to, toOffset, count, type.layout));
      } else if (type.primitive) {
        UserReduction.run(
            on, Collective.REDUCE_SCATTER, 0, op,
            send.region(), Region.of(to, toOffset, count, type.layout), count, type);
      } else {
        ObjectReduction.reduceScatter(team, op, send, Items.writable(to, toOffset, count, type));
      }
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }
}
