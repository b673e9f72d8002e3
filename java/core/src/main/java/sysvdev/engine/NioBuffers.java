package sysvdev.engine;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** What the seven kinds of NIO buffer have in common, though {@link Buffer} does not declare it. */
final class NioBuffers {
  private static final ByteOrder NATIVE = ByteOrder.nativeOrder();

  private NioBuffers() {}

  static Element elementOf(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return Element.BYTE;
    } else if (buffer instanceof DoubleBuffer) {
      return Element.DOUBLE;
    } else if (buffer instanceof IntBuffer) {
      return Element.INT;
    } else if (buffer instanceof LongBuffer) {
      return Element.LONG;
    } else if (buffer instanceof FloatBuffer) {
      return Element.FLOAT;
    }
    return buffer instanceof ShortBuffer ? Element.SHORT : Element.CHAR;
  }

  static boolean isSwapped(Buffer buffer) {
    if (buffer instanceof ByteBuffer values) {
      return values.order() != NATIVE;
    } else if (buffer instanceof DoubleBuffer values) {
      return values.order() != NATIVE;
    } else if (buffer instanceof IntBuffer values) {
      return values.order() != NATIVE;
    } else if (buffer instanceof LongBuffer values) {
      return values.order() != NATIVE;
    } else if (buffer instanceof FloatBuffer values) {
      return values.order() != NATIVE;
    } else if (buffer instanceof ShortBuffer values) {
      return values.order() != NATIVE;
    }
    return ((CharBuffer) buffer).order() != NATIVE;
  }

  /** JNI gives the address of a buffer even after its Arena has freed the memory. */
  static void checkOpen(Buffer buffer) {
    if (buffer.limit() == 0) {
      if (buffer.capacity() > 0) {
        checkOpen(whole(buffer));
      }
      return;
    }
    try {
      if (buffer instanceof ByteBuffer values) {
        values.get(0);
      } else if (buffer instanceof DoubleBuffer values) {
        values.get(0);
      } else if (buffer instanceof IntBuffer values) {
        values.get(0);
      } else if (buffer instanceof LongBuffer values) {
        values.get(0);
      } else if (buffer instanceof FloatBuffer values) {
        values.get(0);
      } else if (buffer instanceof ShortBuffer values) {
        values.get(0);
      } else {
        ((CharBuffer) buffer).get(0);
      }
    } catch (IllegalStateException e) {
      throw closedArena();
    }
  }

  static MessagingException closedArena() {
    return new MessagingException(
        ErrorClass.BUFFER, "the buffer's Arena is closed; close it after the call");
  }

  /** Returns the buffer, or a view of it whose limit is its capacity. */
  static Buffer whole(Buffer buffer) {
    return buffer.limit() == buffer.capacity() ? buffer : buffer.duplicate().clear();
  }

  /** Returns the array of a heap buffer. One that wraps a string has none, and gives a copy. */
  static Object array(Buffer heap) {
    Object array = heap.hasArray() ? heap.array() : Hidden.array(heap);
    if (array != null) {
      return array;
    }
    char[] text = new char[heap.capacity()];
    ((CharBuffer) heap).duplicate().clear().get(text);
    return text;
  }

  /** Returns the byte of {@link #array} at which a heap buffer starts. */
  static long arrayStart(Buffer heap) {
    return heap.hasArray()
        ? (long) heap.arrayOffset() << elementOf(heap).shift
        : Hidden.start(heap);
  }

  /** Returns how far a slice lies into the array or the direct buffer that it is part of. */
  static long bytesBefore(Buffer buffer) {
    if (!buffer.isDirect()) {
      return arrayStart(buffer);
    }
    NativeLibrary.load();
    return parentOf(buffer) instanceof Buffer parent && parent.isDirect()
        ? Math.max(0, addressOf(buffer) - addressOf(parent))
        : 0;
  }

  static native boolean isInArena(Buffer buffer);

  private static native Object baseOf(Buffer heap);

  private static native Object parentOf(Buffer direct);

  /** In a heap buffer it counts from the start of the array's header. */
  private static native long addressOf(Buffer buffer);

  /** A read-only buffer and a typed view of bytes tell only JNI what their array is. */
  private static final class Hidden {
    /** Each starts where the header of its kind of array ends. */
    private static final Buffer[] EMPTY = {
      ByteBuffer.allocate(0), DoubleBuffer.allocate(0), IntBuffer.allocate(0),
      LongBuffer.allocate(0), FloatBuffer.allocate(0), ShortBuffer.allocate(0),
      CharBuffer.allocate(0),
    };

    static Object array(Buffer heap) {
      NativeLibrary.load();
      return baseOf(heap);
    }

    static long start(Buffer heap) {
      Object array = array(heap);
      for (Buffer empty : EMPTY) {
        if (empty.array().getClass().isInstance(array)) {
          return addressOf(heap) - addressOf(empty);
        }
      }
      return 0;
    }
  }
}
