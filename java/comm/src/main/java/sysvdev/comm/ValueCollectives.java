package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import sysvdev.codec.Bytes;
import sysvdev.codec.Values;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * One communicator's collectives that move values, in the manner of {@link Collectives}. The first
 * round moves a <em>label</em> for each value, which holds its head if that is short. Further
 * rounds follow only if a label asks for them: one for the heads, and one for the detached arrays
 * of each element. All ranks must know that, so the labels of a Gather go to all.
 */
public final class ValueCollectives {
  /** A label: the length of the head, the sender's rounds, its call and root, perhaps the head. */
  private static final int LENGTH = 0;

  private static final int ROUNDS = 4;
  private static final int CALL = 6;
  private static final int HEAD = 8;
  private static final int LABEL_BYTES = 32;

  /** Beside {@link DetachedArrays#elementBits}, asks for the round of heads. */
  private static final int HEADS = 1 << Element.OBJECT.ordinal();

  private final Communicator on;
  private final ByteBuffer sent;
  private final ByteBuffer received;

  /** Serves an intracommunicator, on one thread at a time. */
  public ValueCollectives(Communicator on) {
    this.on = on;
    int bytes = on.size() * LABEL_BYTES;
    sent = Bytes.view(new byte[bytes], 0, bytes);
    received = Bytes.view(new byte[bytes], 0, bytes);
  }

  /** Returns the root's value: at the root the same object, and elsewhere a copy. */
  public Object bcast(String name, int root, Object value) {
    List<Object> copy = move(name, Collective.BCAST, root, Collections.singletonList(value));
    return copy == null ? value : copy.get(0);
  }

  /** Returns the root's bits of a primitive, and allocates nothing. They travel as its box. */
  public long bcast(String name, int root, Element element, long bits) {
    Team team = on.begin();
    try {
      if (team.rank() == on.checkRank("root", root)) {
        Values.putBox(label(0, Values.BOX_BYTES, 0, Collective.BCAST, root), element, bits);
        team.bcast(sent.array(), 0, LABEL_BYTES, Channel.ENCODED, root);
        return bits;
      }
      team.bcast(received.array(), 0, LABEL_BYTES, Channel.ENCODED, root);
      if (Values.boxed(received.array(), HEAD, HEAD + received.getInt(LENGTH)) != element) {
        throw new MessagingException(
            ErrorClass.TYPE,
            "this rank passes " + element.name().toLowerCase(Locale.ROOT) + ", but rank " + root
                + " a value of another type; pass the same type on every rank");
      }
      return Values.bitsOf(received, HEAD);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /**
   * Runs a BCAST, GATHER, SCATTER, ALLGATHER or ALLTOALL with a value for each block.
   *
   * @return copies of the values received, or null if the collective gives this rank none
   */
  public List<Object> move(String name, Collective call, int root, List<?> values) {
    Team team = on.begin();
    try (Bytes heads = Bytes.borrow()) {
      boolean isRoot = team.rank() == on.checkRank("root", root);
      int blocks = call.blocksSent(isRoot, team.size());
      if (blocks > 0 && (values == null || values.size() != blocks)) {
        throw new MessagingException(
            ErrorClass.COUNT,
            "the list " + (values == null ? "is null" : "has " + values.size() + " values")
                + "; pass one value for each of the " + blocks + " ranks");
      }
      Transfer transfer = new Transfer(call, root, heads, blocks == 0 ? List.of() : values);
      return transfer.run(call.blocksReceived(isRoot, team.size()));
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  /** Fills in a label to send, and returns the buffer at the place for its head. */
  private ByteBuffer label(int block, int length, int rounds, Collective call, int root) {
    int at = block * LABEL_BYTES;
    sent.putInt(at + LENGTH, length).putChar(at + ROUNDS, (char) rounds);
    return sent.putChar(at + CALL, code(call, root)).position(at + HEAD);
  }

  /** The labels of a Gather travel as an Allgather's do, so the engine cannot compare these. */
  private static char code(Collective call, int root) {
    return (char) (call == Collective.GATHER ? root + 1 : 0);
  }

  /** One call's values on their way. */
  private final class Transfer {
    private final Collective call;
    private final int root;

    /** The heads to send, and later those received after them. */
    private final Bytes heads;

    private final int[] lengths;
    private final List<List<Object>> arrays = new ArrayList<>();
    private int rounds;

    Transfer(Collective call, int root, Bytes heads, List<?> values) {
      this.call = call;
      this.root = root;
      this.heads = heads;
      lengths = new int[values.size()];
      for (Object value : values) {
        int start = heads.size();
        List<Object> detached = Values.write(value, heads);
        int length = heads.size() - start;
        lengths[arrays.size()] = length;
        arrays.add(detached);
        rounds |= DetachedArrays.elementBits(detached) | (HEAD + length > LABEL_BYTES ? HEADS : 0);
      }
    }

    List<Object> run(int blocksDue) {
      moveLabels();
      int[] due = new int[blocksDue];
      int[] starts = new int[blocksDue];
      for (int i = 0; i < blocksDue; i++) {
        due[i] = received.getInt(i * LABEL_BYTES + LENGTH);
        starts[i] = i * LABEL_BYTES + HEAD;
      }
      byte[] in = (rounds & HEADS) == 0 ? received.array() : moveHeads(due, starts);
      List<List<Object>> blanks = new ArrayList<>();
      for (int i = 0; i < blocksDue; i++) {
        blanks.add(Values.blankArrays(in, starts[i], starts[i] + due[i]));
      }
      for (int bits = rounds & ~HEADS; bits != 0; bits &= bits - 1) {
        Element element = DetachedArrays.first(bits);
        on.team.run(
            call, root, null,
            new DetachedArrays(element, arrays).region(),
            new DetachedArrays(element, blanks).region());
      }
      List<Object> values = new ArrayList<>(blocksDue);
      for (int i = 0; i < blocksDue; i++) {
        values.add(Values.read(in, starts[i], starts[i] + due[i], blanks.get(i)));
      }
      return blocksDue == 0 ? null : values;
    }

    /** Afterwards {@link #rounds} is the same on all ranks. */
    private void moveLabels() {
      for (int i = 0, start = 0; i < lengths.length; start += lengths[i++]) {
        label(i, lengths[i], rounds, call, root)
            .put(heads.array(), start, Math.min(lengths[i], LABEL_BYTES - HEAD));
      }
      Team team = on.team;
      boolean gathers = call == Collective.GATHER;
      Collective first = gathers ? Collective.ALLGATHER : call;
      team.run(
          first, gathers ? 0 : root, null,
          sent.array(), 0, LABEL_BYTES, Channel.ENCODED,
          received.array(), 0, LABEL_BYTES, Channel.ENCODED);
      for (int i = 0; i < first.blocksReceived(team.rank() == root, team.size()); i++) {
        rounds |= received.getChar(i * LABEL_BYTES + ROUNDS);
        if (received.getChar(i * LABEL_BYTES + CALL) != code(call, root)) {
          throw new MessagingException(
              ErrorClass.ROOT,
              "rank " + i + " makes another call or passes another root;"
                  + " all ranks must make the same collective calls");
        }
      }
    }

    /** Returns the array that holds the heads received, and sets where each starts. */
    private byte[] moveHeads(int[] due, int[] starts) {
      long end = heads.size();
      for (int i = 0; i < due.length; i++) {
        starts[i] = (int) end;
        end += due[i];
      }
      byte[] all = heads.room(end - heads.size()).array();
      on.team.run(
          call, root, null,
          ObjectCollectives.region(all, 0, lengths),
          ObjectCollectives.region(all, heads.size(), due));
      return all;
    }
  }
}
