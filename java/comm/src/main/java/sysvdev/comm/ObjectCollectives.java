package sysvdev.comm;

import java.nio.ByteBuffer;
import sysvdev.codec.Bytes;
import sysvdev.codec.ObjectReader;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/**
 * A collective that moves objects without combining them. It takes two rounds of the same
 * collective: one for the lengths of the encoded blocks, and one for their bytes.
 */
record ObjectCollectives(Team team, Collective call, int root) {
  private static final AbstractDatatype OBJECT = Datatypes.of(Element.OBJECT);

  void run(Blocks send, Blocks receive) {
    boolean hasBoth = send != Blocks.NONE && receive != Blocks.NONE;
    if (hasBoth && send.areObjects() != receive.areObjects()) {
      throw new MessagingException(
          "the send datatype is of " + send.type().element + ", but the receive datatype of "
              + receive.type().element + "; pass the same for both");
    }
    Items[] targets = receive.items();
    try (Bytes bytes = Bytes.borrow()) {
      Items[] sources = send.items();
      int[] sent = new int[sources.length];
      for (int i = 0; i < sent.length; i++) {
        int start = bytes.size();
        sources[i].writeTo(bytes);
        sent[i] = bytes.size() - start;
      }
      int[] due = moveLengths(sent, targets.length);
      long total = 0;
      for (int length : due) {
        total += length;
      }
      bytes.room(total);
      byte[] array = bytes.array();
      int from = bytes.size();
      team.run(call, root, null, region(array, 0, sent), region(array, from, due));
      for (int i = 0; i < due.length; from += due[i++]) {
        Object[] objects = new ObjectReader(array, from, from + due[i]).readAll();
        if (objects.length != targets[i].elements()) {
          boolean isFromRoot = call == Collective.BCAST || call == Collective.SCATTER;
          throw new MessagingException(
              "rank " + (isFromRoot ? root : i) + " sends " + objects.length
                  + " objects, but this rank expects " + targets[i].elements()
                  + "; pass counts that agree");
        }
        targets[i].store(objects);
      }
    }
  }

  /** The lengths are sent as OBJECT, so that a peer that passes ints sees a mismatch. */
  private int[] moveLengths(int[] sent, int blocksDue) {
    ByteBuffer out = ByteBuffer.allocate(sent.length * Integer.BYTES);
    out.asIntBuffer().put(sent);
    ByteBuffer in = ByteBuffer.allocate(blocksDue * Integer.BYTES);
    team.run(
        call, root, null,
        out.array(), 0, Integer.BYTES, Channel.ENCODED,
        in.array(), 0, Integer.BYTES, Channel.ENCODED);
    int[] due = new int[blocksDue];
    in.asIntBuffer().get(due);
    return due;
  }

  static Region region(byte[] array, int from, int[] lengths) {
    if (lengths.length == 0) {
      return Region.NONE;
    }
    return lengths.length == 1
        ? Region.of(array, from, lengths[0], Channel.ENCODED)
        : Blocks.adjacent(array, from, lengths, OBJECT, lengths.length).region();
  }
}
