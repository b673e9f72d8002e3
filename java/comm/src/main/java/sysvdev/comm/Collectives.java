package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.function.IntFunction;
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
        bcastEncoded(team, Blocks.one(buf, offset, count, type), root);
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
    if (!AbstractDatatype.isPrimitive(fromType) || !AbstractDatatype.isPrimitive(toType)) {
      move(
          on, name, call, root,
          blocks -> Blocks.even(from, fromOffset, fromCount, fromType, blocks),
          blocks -> Blocks.even(to, toOffset, toCount, toType, blocks));
      return;
    }
    Team team = on.begin();
    try {
      on.checkRank("root", root);
      team.run(
          call, root, null,
          from, fromOffset, fromCount, fromType.layout, to, toOffset, toCount, toType.layout);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /**
   * Runs such a collective on any blocks. Each side is made from its number of blocks, and only on
   * the ranks that use it, so that its arguments may be null elsewhere.
   */
  public static void move(
      Communicator on, String name, Collective call, int root,
      IntFunction<Blocks> send, IntFunction<Blocks> receive) {
    Team team = on.begin();
    try {
      on.checkRank("root", root);
      int sent = call.blocksSent(team.rank() == root, team.size());
      int received = call.blocksReceived(team.rank() == root, team.size());
      run(
          team, call, root,
          sent > 0 ? send.apply(sent) : Blocks.NONE,
          received > 0 ? receive.apply(received) : Blocks.NONE);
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
        boolean receives = call.blocksReceived(team.rank() == root, team.size()) > 0;
        UserReduction.run(
            team, call, root, op, Items.of(from, fromOffset, count, type),
            receives ? Items.writable(to, toOffset, count, type) : null);
      }
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Combines the ranks' items, and deals the result out in blocks of the given lengths. */
  public static void reduceScatter(
      Communicator on, String name, Object from, int fromOffset, Object to, int toOffset,
      int[] counts, AbstractDatatype type, AbstractOp op) {
    Team team = on.begin();
    try {
      Blocks send = Blocks.adjacent(from, fromOffset, counts, type, team.size());
      int count = counts[team.rank()];
      if (AbstractOp.isBuiltIn(op, type)) {
        team.run(
            Collective.REDUCE_SCATTER, 0, op.reduction,
            send.region(), Region.of(to, toOffset, count, type.layout));
      } else {
        UserReduction.reduceScatter(team, op, send, Items.writable(to, toOffset, count, type));
      }
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }
}
