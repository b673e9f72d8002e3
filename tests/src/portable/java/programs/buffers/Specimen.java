package programs.buffers;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** A buffer of some form, and a way to read the bytes that it stands for without MPI. */
public record Specimen(Object buffer, String form, Supplier<byte[]> contents) {
  private static final int PADDING = 3;

  /** What a buffer must be able to do, and how the call under test reads it. */
  public record Use(boolean isWritten, boolean isRaw) {}

  public static Specimen flat(Primitive type, byte[] bytes) {
    Object array = type.array(bytes);
    return new Specimen(array, "flat " + type, () -> type.bytes(array));
  }

  public static Specimen any(Primitive type, byte[] bytes, Use use, Random random) {
    int form = random.nextInt(type == Primitive.BOOLEAN ? 5 : 8);
    return switch (form) {
      case 0 -> flat(type, bytes);
      case 1, 2, 3, 4 -> matrix(type, bytes, random);
      case 5 -> slice(type, bytes, use, random);
      default -> view(type, bytes, form == 6, use, random);
    };
  }

  public static Specimen direct(Primitive type, byte[] bytes, Use use, Random random) {
    return view(type, bytes, true, use, random);
  }

  /** Of two to four dimensions, with rows of one length or of many, some of them empty. */
  private static Specimen matrix(Primitive type, byte[] bytes, Random random) {
    int length = bytes.length / type.width;
    Object array = type.array(bytes);
    int usual = 1 + length / 2000 + random.nextInt(1 << random.nextInt(11));
    boolean isRagged = random.nextBoolean();
    List<Object> rows = new ArrayList<>();
    for (int done = 0; done < length || rows.isEmpty(); ) {
      int taken = Math.min(length - done, isRagged ? random.nextInt(2 * usual) : usual);
      rows.add(Array.newInstance(type.type, taken));
      System.arraycopy(array, done, rows.get(rows.size() - 1), 0, taken);
      done += taken;
    }
    Object[] matrix = arrayOf(rows, rows.get(0).getClass());
    for (int more = random.nextInt(5) / 2; more > 0; more--) {
      List<Object> planes = new ArrayList<>();
      for (int done = 0; done < matrix.length; ) {
        int taken = Math.min(matrix.length - done, isRagged ? random.nextInt(9) : 4);
        planes.add(Arrays.copyOfRange(matrix, done, done + taken));
        done += taken;
      }
      matrix = arrayOf(planes, matrix.getClass());
    }
    String form = matrix.getClass().getSimpleName() + (isRagged ? " of about " : " of ") + usual;
    return new Specimen(matrix, form, () -> {
      int done = 0;
      for (Object row : rows) {
        System.arraycopy(row, 0, array, done, Array.getLength(row));
        done += Array.getLength(row);
      }
      return type.bytes(array);
    });
  }

  private static Object[] arrayOf(List<Object> entries, Class<?> component) {
    return entries.toArray((Object[]) Array.newInstance(component, 0));
  }

  /** A heap buffer that starts inside its array. */
  private static Specimen slice(Primitive type, byte[] bytes, Use use, Random random) {
    int skipped = PADDING * type.width;
    byte[] padded = new byte[skipped + bytes.length];
    System.arraycopy(bytes, 0, padded, skipped, bytes.length);
    Object array = type.array(padded);
    boolean isReadOnly = !use.isWritten && random.nextBoolean();
    Buffer whole = switch (type) {
      case CHAR -> CharBuffer.wrap((char[]) array);
      case SHORT -> ShortBuffer.wrap((short[]) array);
      case INT -> IntBuffer.wrap((int[]) array);
      case FLOAT -> FloatBuffer.wrap((float[]) array);
      case LONG -> LongBuffer.wrap((long[]) array);
      case DOUBLE -> DoubleBuffer.wrap((double[]) array);
      default -> ByteBuffer.wrap((byte[]) array);
    };
    Buffer slice = (isReadOnly ? readOnly(whole) : whole).position(PADDING).slice();
    return moved(
        slice, random, () -> Arrays.copyOfRange(type.bytes(array), skipped, padded.length));
  }

  private static Buffer readOnly(Buffer buffer) {
    try {
      Class<?> kind = buffer.getClass().getSuperclass();
      return (Buffer) kind.getMethod("asReadOnlyBuffer").invoke(buffer);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** A view of bytes that need not be aligned, in either order. */
  private static Specimen view(
      Primitive type, byte[] bytes, boolean isDirect, Use use, Random random) {
    int skipped = random.nextInt(PADDING);
    ByteBuffer whole = isDirect
        ? ByteBuffer.allocateDirect(skipped + bytes.length)
        : ByteBuffer.allocate(skipped + bytes.length);
    ByteBuffer memory = whole.slice(skipped, bytes.length);
    ByteOrder order = random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    boolean swaps = !use.isRaw && order != ByteOrder.nativeOrder();
    memory.put(0, swaps ? type.swapped(bytes) : bytes);
    boolean isReadOnly = !use.isWritten && random.nextBoolean();
    Buffer view = type.view((isReadOnly ? memory.asReadOnlyBuffer() : memory).order(order));
    return moved(view, random, () -> {
      byte[] found = new byte[bytes.length];
      memory.get(0, found);
      return swaps ? type.swapped(found) : found;
    });
  }

  /** Sets a position and a limit, which no call may heed or change. */
  private static Specimen moved(Buffer buffer, Random random, Supplier<byte[]> contents) {
    int limit = random.nextBoolean() ? buffer.capacity() : random.nextInt(buffer.capacity() + 1);
    int position = random.nextInt(limit + 1);
    buffer.limit(limit).position(position);
    return new Specimen(buffer, buffer.getClass().getSimpleName(), () -> {
      if (buffer.position() != position || buffer.limit() != limit) {
        throw new AssertionError("the position or the limit has changed");
      }
      return contents.get();
    });
  }

  /** Compares every byte, so a write outside the message shows too. */
  public void expect(byte[] wanted, String what) {
    int at = Arrays.mismatch(contents.get(), wanted);
    if (at >= 0) {
      throw new AssertionError(what + ": " + form + " differs at byte " + at);
    }
  }
}
