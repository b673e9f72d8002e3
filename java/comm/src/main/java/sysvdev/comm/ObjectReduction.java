package sysvdev.comm;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import sysvdev.codec.Bytes;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * One reduction of objects, or of packed bytes, by a user-defined operation. The team passes the
 * values on without reading them. A value is a header and the items' bytes.
 */
final class ObjectReduction implements BinaryOperator<byte[]> {
  /** The header: the element's code, a digest of any counts, the number of elements. */
  private static final int KIND = 0;

  private static final int DIGEST = 4;
  private static final int ELEMENTS = 8;
  private static final int HEADER_BYTES = 16;

  private final AbstractOp op;
  private final Items own;
  private final int digest;

  private ObjectReduction(AbstractOp op, Items own, int digest) {
    this.op = op;
    this.own = own;
    this.digest = digest;
  }

  /** The target is null where the collective gives no result. */
  static void run(
      Team team, Collective call, int root, AbstractOp op, Items source, Items target) {
    ObjectReduction reduction = new ObjectReduction(op, source, 0);
    reduction.finish(reduction.fold(team, call, root), target);
  }

  static void reduceScatter(Team team, AbstractOp op, Blocks send, Items target) {
    int[] counts = Arrays.copyOf(send.counts(), team.size());
    Items source = Items.of(send.buffer(), send.offset(), Arrays.stream(counts).sum(), send.type());
    ObjectReduction reduction = new ObjectReduction(op, source, Arrays.hashCode(counts));
    Items all = source.blank();
    reduction.finish(reduction.fold(team, Collective.ALLREDUCE, 0), all);
    Blocks parts = Blocks.adjacent(all.buffer(), all.offset(), counts, all.type(), team.size());
    reduction.finish(reduction.encode(parts.items()[team.rank()]), target);
  }

  private byte[] fold(Team team, Collective call, int root) {
    return team.fold(call, root, encode(own), this);
  }

  private byte[] encode(Items items) {
    try (Bytes out = Bytes.borrow()) {
      out.room(HEADER_BYTES).putInt(own.type().element.ordinal()).putInt(digest);
      out.room(Long.BYTES).putLong(own.elements());
      items.writeTo(out);
      return Arrays.copyOf(out.array(), out.size());
    }
  }

  private Items decode(byte[] value, Items target) {
    ByteBuffer header = Bytes.view(value, 0, HEADER_BYTES);
    if (header.getInt(KIND) != own.type().element.ordinal()
        || header.getLong(ELEMENTS) != own.elements()) {
      throw new MessagingException(
          "one rank passes " + own.elements() + " of " + own.type().element + ", but another "
              + header.getLong(ELEMENTS) + " of " + Element.values()[header.getInt(KIND)]
              + "; pass the same count and datatype on every rank");
    }
    if (header.getInt(DIGEST) != digest) {
      throw new MessagingException("the ranks pass different counts; pass the same on every rank");
    }
    target.readFrom(value, HEADER_BYTES, value.length);
    return target;
  }

  @Override
  public byte[] apply(byte[] earlier, byte[] later) {
    Items in = decode(earlier, own.blank());
    Items inout = decode(later, own.blank());
    op.applyFunction(
        in.buffer(), in.offset(), inout.buffer(), inout.offset(), own.count(), own.type());
    return encode(inout);
  }

  private void finish(byte[] result, Items target) {
    if (target != null) {
      decode(result, target);
    }
  }
}
