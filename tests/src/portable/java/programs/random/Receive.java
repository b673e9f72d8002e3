package programs.random;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** A receive of the model, and on its own rank the buffer, in which no other byte may change. */
final class Receive {
  private static final int MARGIN = 3;
  private static final int MOST_STRIDED_BYTES = 300 << 10;

  final int source;
  final int tag;
  final int capacity;
  private final Form form;
  private final boolean isPersistent;
  private Object buffer;

  private enum Form { ARRAY, DIRECT, STRIDED }

  Receive(Script script, int source, int tag, int capacity) {
    this.source = source;
    this.tag = tag;
    this.capacity = capacity;
    boolean isPlain = !script.isBundled || capacity == 0 || capacity > MOST_STRIDED_BYTES;
    form = isPlain || !script.oneIn(4) ? Form.ARRAY : script.oneIn(2) ? Form.DIRECT : Form.STRIDED;
    isPersistent = script.isBundled && script.oneIn(6);
  }

  boolean matches(Message message) {
    return source == message.source() && (tag == MPI.ANY_TAG || tag == message.tag());
  }

  Status call(Comm comm) {
    return comm.Recv(allocate(), MARGIN, count(), type(), source, tag);
  }

  Request start(Comm comm) {
    return isPersistent
        ? SendMode.started(comm.Recv_init(allocate(), MARGIN, count(), type(), source, tag))
        : comm.Irecv(allocate(), MARGIN, count(), type(), source, tag);
  }

  Status callWithSend(Comm comm, Message sent) {
    return comm.Sendrecv(sent.payload(), 0, sent.bytes(), MPI.BYTE, sent.destination(), sent.tag(),
        allocate(), MARGIN, count(), type(), source, tag);
  }

  void verify(Message expected, Status status) {
    expected.verify(status);
    byte[] data = take();
    byte[] payload = new byte[expected.bytes()];
    if (form == Form.STRIDED) {
      for (int i = 0; i < payload.length; i++) {
        payload[i] = data[MARGIN + 2 * i];
        data[MARGIN + 2 * i] = 0;
      }
    } else {
      System.arraycopy(data, MARGIN, payload, 0, payload.length);
      Arrays.fill(data, MARGIN, MARGIN + payload.length, (byte) 0);
    }
    expected.verify(payload, 0);
    expectBlank(data);
  }

  void verifyUntouched() {
    expectBlank(take());
  }

  private void expectBlank(byte[] data) {
    int wrong = Arrays.mismatch(data, new byte[data.length]);
    Script.expect(wrong < 0, "byte " + (wrong - MARGIN) + " was overwritten by " + this);
  }

  private Object allocate() {
    int length = capacity * (form == Form.STRIDED ? 2 : 1) + 2 * MARGIN;
    buffer = form == Form.DIRECT ? ByteBuffer.allocateDirect(length) : new byte[length];
    return buffer;
  }

  private byte[] take() {
    Object taken = buffer;
    buffer = null;
    if (taken instanceof ByteBuffer direct) {
      byte[] data = new byte[direct.capacity()];
      direct.get(0, data);
      return data;
    }
    return (byte[]) taken;
  }

  private int count() {
    return form == Form.STRIDED ? 1 : capacity;
  }

  private Datatype type() {
    return form == Form.STRIDED ? Datatype.Vector(capacity, 1, 2, MPI.BYTE) : MPI.BYTE;
  }

  @Override
  public String toString() {
    return (isPersistent ? "persistent " : "") + "receive from " + source + " with tag " + tag
        + " into " + form + " of " + capacity;
  }
}
