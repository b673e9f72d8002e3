package mpi;

import java.nio.ByteBuffer;
import mpjbuf.Buffer;
import sysvdev.codec.Bytes;
import sysvdev.codec.ObjectReader;
import sysvdev.codec.Packet;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/**
 * A collective that moves blocks without combining them. Objects take two rounds of the same
 * collective: one for the lengths of the encoded blocks, and one for their bytes.
 */
record Movement(Team team, Collective call, int root) {
  void run(Blocks send, Blocks receive) {
    if (send.areObjects() || receive.areObjects()) {
      moveObjects(send, receive);
    } else {
      move(send.region(), receive.region());
    }
  }

  private void move(Region send, Region receive) {
    team.run(call, root, null, send, receive);
  }

  private void moveObjects(Blocks send, Blocks receive) {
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
      move(region(array, 0, sent), region(array, from, due));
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

  /** The lengths go as OBJECT, so that they cannot pass for a peer's numbers. */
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

  private static Region region(byte[] array, int from, int[] lengths) {
    if (lengths.length == 0) {
      return Region.NONE;
    }
    return lengths.length == 1
        ? Region.of(array, from, lengths[0], Channel.ENCODED)
        : Blocks.adjacent(array, from, lengths, MPI.OBJECT, lengths.length).region();
  }

  /** Broadcasts what cannot go straight from buffer to buffer. */
  static void bcastEncoded(Team team, Blocks data, int root) {
    boolean sends = team.rank() == root;
    if (!(data.buffer() instanceof Buffer whole && data.type().element == Element.PACKED)) {
      new Movement(team, Collective.BCAST, root)
          .run(sends ? data : Blocks.NONE, sends ? Blocks.NONE : data);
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
}
