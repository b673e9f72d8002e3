package xdev.sysvdev;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpjbuf.Buffer;
import mpjbuf.NIOBuffer;
import mpjbuf.Type;
import sysvdev.engine.MessagingException;

/**
 * How a {@link Buffer} is sent. One with only a static part goes as it is, straight from its
 * memory. One with a dynamic part is joined into an array first. The message's immediate repeats
 * the first section's header, so that a probe knows it.
 *
 * <pre>
 * joined   | dynamic part | static part | static length: 4 bytes |
 * header   | type: 1 byte | 3 unused    | count: 4 bytes         |
 * immediate  type &lt;&lt; 32 | count
 * </pre>
 *
 * <p>A buffer's position and limit are arbitrary, and are left so.
 */
final class Wire {
  private static final int HEADER_BYTES = 8;
  private static final int COUNT_OFFSET = 4;
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private Wire() {}

  static ByteBuffer memory(Buffer buffer) {
    if (buffer != null && buffer.getStaticBuffer() instanceof NIOBuffer raw) {
      return raw.getBuffer();
    }
    throw new MessagingException("the buffer has no NIOBuffer; make one with BufferFactory.create");
  }

  /** The longest static part that fits. The capacities that mpjbuf reports can be wrong. */
  static int room(Buffer buffer) {
    return memory(buffer).capacity() - buffer.offset();
  }

  /** Also checks that the static part lies inside the memory. */
  static long immediate(Buffer buffer, ByteBuffer memory) {
    int offset = buffer.offset();
    int size = buffer.getSize();
    if (offset < 0 || size < 0 || size > memory.capacity() - offset) {
      throw new MessagingException("the buffer claims " + size + " bytes at offset " + offset
          + ", but its memory has " + memory.capacity() + "; make a larger buffer");
    }
    if (size < HEADER_BYTES) {
      return 0;
    }
    ByteBuffer header = memory.limit() - offset < HEADER_BYTES ? whole(memory) : memory;
    return (long) header.get(offset) << Integer.SIZE
        | Integer.toUnsignedLong(header.getInt(offset + COUNT_OFFSET));
  }

  static Type type(long immediate) {
    long code = immediate >>> Integer.SIZE;
    return code < Type.UNDEFINED.getCode() ? Type.getType((int) code) : Type.UNDEFINED;
  }

  static int count(long immediate) {
    return (int) immediate;
  }

  static byte[] join(Buffer buffer, ByteBuffer memory) {
    byte[] dynamic = buffer.getDynamicBuffer();
    int size = buffer.getSize();
    long length = (long) dynamic.length + size + Integer.BYTES;
    if (length > LONGEST_ARRAY) {
      throw new MessagingException("a message with objects takes " + length
          + " bytes, past the limit of " + LONGEST_ARRAY + "; send it in parts");
    }
    byte[] joined = Arrays.copyOf(dynamic, (int) length);
    whole(memory).get(buffer.offset(), joined, dynamic.length, size);
    ByteBuffer.wrap(joined).putInt(joined.length - Integer.BYTES, size);
    return joined;
  }

  static int staticLength(byte[] joined) {
    int end = joined.length - Integer.BYTES;
    int length = end < 0 ? -1 : ByteBuffer.wrap(joined).getInt(end);
    if (length < 0 || length > end) {
      throw new MessagingException("the message was not made by this device; start every rank"
          + " with the same jars");
    }
    return length;
  }

  static void split(byte[] joined, Buffer buffer) {
    int size = staticLength(joined);
    int dynamicLength = joined.length - Integer.BYTES - size;
    whole(memory(buffer)).put(buffer.offset(), joined, dynamicLength, size);
    buffer.setSize(size);
    buffer.setDynamicBuffer(Arrays.copyOf(joined, dynamicLength));
  }

  private static ByteBuffer whole(ByteBuffer memory) {
    return memory.duplicate().clear();
  }
}
