package programs.mpi;

import java.io.Externalizable;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Messages that use each feature of Java serialization. Any loader may hold a copy of this. */
public final class Specimens implements Supplier<List<Object[]>> {
  enum Order {
    GO,
    STOP {}
  }

  record Point(int x, String name, String unit) implements Serializable {}

  record Every(
      byte b, char c, short s, boolean z, int i, long j, float f, double d, Object more)
      implements Serializable {}

  /** Refuses the null that stands for it in a cycle. */
  record Picky(List<Object> parts) implements Serializable {
    Picky {
      parts.forEach(Object::getClass);
    }
  }

  interface Hidden {}

  /** A proxy's interface need not be serializable. */
  public interface Shown {}

  record Silent() implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return null;
    }
  }

  record Alias(int length) implements Serializable {
    private Object readResolve() {
      return length == 0 ? Order.GO : new int[length];
    }
  }

  record Replaced() implements Serializable {
    private Object writeReplace() {
      return new Alias(3);
    }
  }

  /** Has a public constructor, as Externalizable demands. */
  public static final class External implements Externalizable {
    private static final long serialVersionUID = 1;
    private transient Object content = Order.STOP;

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeObject(content);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      content = new Object[] {in.readObject()};
    }
  }

  static class Counted implements Serializable {
    private static final long serialVersionUID = 1;
    int validations;
  }

  static final class Custom extends Counted {
    private static final long serialVersionUID = 1;
    private final int limit;

    Custom(int limit) {
      this.limit = limit;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeUnshared(new Point(limit, "left unread", null));
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      if (limit < 0) {
        throw new InvalidObjectException("negative");
      }
      in.registerValidation(() -> validations++, 0);
    }
  }

  @Override
  public List<Object[]> get() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    int captured = 7;
    Object[] box = {null};
    box[0] = new Every((byte) -1, '\u4e16', (short) -3, true, -4, -5L << 40, 6.5f, -0.0, box);
    Map<Integer, String> full = new HashMap<>();
    for (int key = 0; key < 12; key++) {
      full.put(37 * key, "these just fill the default table");
    }
    Picky picky = new Picky(new ArrayList<>());
    picky.parts().add(picky);
    Object[] values = {
      Order.STOP, EnumSet.allOf(Order.class), new Order[][] {{Order.GO}}, new Point(1, "a", "a"),
      new Alias(0), new Alias(2000), new Replaced(), new External(), new Custom(1), new Custom(-1),
      (IntSupplier & Serializable) () -> captured, cycle, new TreeMap<>(Map.of("k", Order.GO)),
      new BigDecimal("1.5"), LocalDate.of(2000, 1, 2), new java.sql.Date(0),
      int.class, void.class, Hidden.class, Point[].class, ObjectStreamClass.lookup(Point.class),
      proxy(), proxy(Runnable.class), proxy(Runnable.class, Shown.class),
      proxy(java.sql.Wrapper.class, Hidden.class), new Object(), List.of(new Object()),
      Double.longBitsToDouble(0xfff8_0000_0000_0123L), Float.intBitsToFloat(0xffc0_0123),
      "\u20ac".repeat(30_000), box, box[0], picky, full
    };
    List<Object[]> messages = new ArrayList<>();
    for (Object value : values) {
      messages.add(new Object[] {value, 1, value});
    }
    return messages;
  }

  private static Object proxy(Class<?>... interfaces) {
    return Proxy.newProxyInstance(Specimens.class.getClassLoader(), interfaces, new Silent());
  }

  /** Returns what is sent without a stream: some shared or cyclic, some equal but not the same. */
  @SuppressWarnings({"deprecation", "removal"})
  static Object[] plain(Random random, List<Object> earlier, int depth) {
    Object[] values = new Object[1 + random.nextInt(4)];
    if (depth > 0) {
      earlier.add(values);
    }
    for (int i = 0; i < values.length; i++) {
      int length = random.nextInt(5);
      List<Object> choices = Arrays.asList(
          null, new Integer(1), new Integer(1), new Boolean(true), new Character('c'), 2L, 3f, -0.0,
          (byte) 4, (short) 5, new String("a\0\u00e9\u4e16"), new byte[length], new double[length],
          new boolean[length], new long[length][2], new String[] {"s"}, new Integer[] {1, null},
          "caf\u00e9", "", new ArrayList<>(earlier), words(random), table(random),
          new Point(length, "p", null));
      int choice = random.nextInt(choices.size() + 8);
      if (choice < choices.size()) {
        values[i] = choices.get(choice);
      } else if (choice % 2 == 0 && depth < 4) {
        values[i] = plain(random, earlier, depth + 1);
      } else if (!earlier.isEmpty()) {
        values[i] = earlier.get(random.nextInt(earlier.size()));
      }
      earlier.add(values[i]);
    }
    return values;
  }

  private static Set<String> words(Random random) {
    Set<String> words = new HashSet<>();
    for (int left = random.nextInt(12); left > 0; left--) {
      words.add("word" + random.nextInt(100));
    }
    return words;
  }

  /** Its values are many that are equal, each of which stands in it twice. */
  @SuppressWarnings({"deprecation", "removal"})
  private static Map<String, Object> table(Random random) {
    Map<String, Object> table = new HashMap<>();
    for (int left = 5 * random.nextInt(4); left > 0; left--) {
      Integer seven = new Integer(7);
      table.put("first" + left, seven);
      table.put("second" + left, seven);
    }
    return table;
  }
}
