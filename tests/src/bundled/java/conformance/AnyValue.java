package conformance;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/** Draws values that hold short and long arrays of each primitive, some of them twice. */
final class AnyValue {
  private static final Class<?>[] PRIMITIVES = {
    byte.class, char.class, short.class, boolean.class,
    int.class, long.class, float.class, double.class
  };

  private static final int[] LENGTHS = {0, 1, 127, 128, 256, 1023, 1024, 1024, 20_000};

  private final Random random;
  private final List<Object> earlier = new ArrayList<>();

  /** Its constructor reads the array, which must therefore have arrived. */
  private record Checked(Object array, int hash, Object more) implements Serializable {
    Checked {
      Suite.equal(hash, Arrays.deepHashCode(new Object[] {array}), "the array's hash");
    }
  }

  /** Writes one array three times, and refills it after each. */
  private static final class Refilled implements Serializable {
    private static final long serialVersionUID = 1;

    private void writeObject(ObjectOutputStream out) throws IOException {
      int[] scratch = new int[1024];
      for (int round = 0; round < 2; round++) {
        scratch[0] = round;
        out.writeUnshared(scratch);
      }
      scratch[0] = 2;
      out.writeObject(scratch);
      scratch[0] = 3;
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      for (int round = 0; round < 2; round++) {
        Suite.equal(round, ((int[]) in.readUnshared())[0], "the refilled array");
      }
      Suite.equal(2, ((int[]) in.readObject())[0], "the array as it was when written");
    }
  }

  private AnyValue(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  static Object of(long seed, boolean isShort) {
    AnyValue drawn = new AnyValue(seed);
    return isShort ? drawn.word() : drawn.value(0);
  }

  /** Two values have the same bytes if they agree in contents, classes and shared references. */
  static byte[] bytesOf(Object value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private Object word() {
    return Arrays.asList(null, random.nextInt(), random.nextDouble(), "w" + random.nextInt(99))
        .get(random.nextInt(4));
  }

  private Object value(int depth) {
    Object value = switch (random.nextInt(depth < 3 ? 9 : 4)) {
      case 0 -> word();
      case 1, 2 -> array();
      case 3 -> earlier.isEmpty() ? new Refilled() : earlier.get(random.nextInt(earlier.size()));
      case 4 -> new Object[] {value(depth + 1), value(depth + 1), value(depth + 1)};
      case 5 -> new ArrayList<>(Arrays.asList(value(depth + 1), value(depth + 1)));
      case 6 -> new HashMap<>(Map.of("key", new Object[] {value(depth + 1)}));
      case 7 -> new double[][] {random.doubles(200).toArray(), {1}, random.doubles(150).toArray()};
      default -> {
        Object array = array();
        earlier.add(array);
        yield new Checked(array, Arrays.deepHashCode(new Object[] {array}), value(depth + 1));
      }
    };
    earlier.add(value);
    return value;
  }

  private Object array() {
    Class<?> type = PRIMITIVES[random.nextInt(PRIMITIVES.length)];
    Object array = Array.newInstance(type, LENGTHS[random.nextInt(LENGTHS.length)]);
    for (int i = Array.getLength(array) - 1; i >= 0; i -= 1 + random.nextInt(40)) {
      if (type == boolean.class) {
        Array.setBoolean(array, i, true);
      } else if (type == char.class) {
        Array.setChar(array, i, (char) random.nextInt());
      } else {
        Array.setByte(array, i, (byte) random.nextInt());
      }
    }
    return array;
  }
}
