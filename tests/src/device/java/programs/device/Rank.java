package programs.device;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import mpjbuf.Buffer;
import mpjbuf.BufferException;
import mpjbuf.NIOBuffer;
import mpjbuf.Type;
import mpjdev.Status;
import xdev.Device;
import xdev.ProcessID;
import xdev.XDevException;

/** What the checks of the device share: this rank's place, and buffers of ints. */
abstract class Rank {
  static final int CONTEXT = 77;
  static final int HEADER = 8;
  /** Several times the size of any rank's segment. */
  static final int HUGE = 6_000_000;

  final Device device;
  final ProcessID[] ids;
  final int me;

  Rank(Device device, ProcessID[] ids) {
    this.device = device;
    this.ids = ids;
    me = IntStream.range(0, ids.length)
        .filter(rank -> ids[rank].uuid().equals(device.id().uuid())).findFirst().orElseThrow();
  }

  /** A buffer with room for exactly {@code count} ints, at awkward offsets. */
  static Buffer empty(int count, boolean direct) {
    int offset = 5;
    int length = offset + HEADER + Integer.BYTES * count;
    ByteBuffer all =
        direct ? ByteBuffer.allocateDirect(3 + length) : ByteBuffer.allocate(3 + length);
    return new Buffer(new NIOBuffer(length, all.slice(3, length)), offset, length);
  }

  static Buffer filled(int[] values, boolean direct) throws BufferException {
    Buffer buffer = empty(values.length, direct);
    buffer.putSectionHeader(Type.INT);
    buffer.write(values, 0, values.length);
    buffer.commit();
    return buffer;
  }

  static int[] content(Buffer buffer) throws BufferException {
    buffer.commit();
    expect(Type.INT, buffer.getSectionHeader());
    int[] values = new int[buffer.getSectionSize()];
    buffer.read(values, 0, values.length);
    return values;
  }

  static int[] pattern(int count, int seed) {
    return IntStream.range(0, count).map(i -> i * 0x9e3779b1 + seed).toArray();
  }

  void send(int to, int tag, int... values) throws BufferException {
    device.send(filled(values, values.length == HUGE), ids[to], tag, CONTEXT);
  }

  int[] receive(int from, int tag, int most) throws BufferException {
    Buffer buffer = empty(most, most == HUGE);
    device.recv(buffer, ids[from], tag, CONTEXT);
    return content(buffer);
  }

  void expectStatus(Status status, int from, int tag, Type type, int count) {
    expect(ids[from].uuid(), status.srcID);
    expect(tag, status.tag);
    expect(type, status.type);
    expect(count, status.numEls);
  }

  static void expect(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected " + show(expected) + " but got " + show(actual));
    }
  }

  static void expectFailure(Runnable call, String... parts) {
    try {
      call.run();
    } catch (XDevException e) {
      if (Arrays.stream(parts).allMatch(e.getMessage()::contains)) {
        return;
      }
      throw e;
    }
    throw new AssertionError("no exception with " + Arrays.toString(parts));
  }

  private static String show(Object value) {
    if (value instanceof int[] ints && ints.length > 8) {
      return ints.length + " ints from " + Arrays.toString(Arrays.copyOf(ints, 8));
    }
    return Arrays.deepToString(new Object[] {value});
  }
}
