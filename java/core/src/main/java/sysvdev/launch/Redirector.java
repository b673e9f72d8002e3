package sysvdev.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * Points a class file's uses of the process's exit, hooks and standard streams at {@link
 * RankSystem}. No instruction moves, so line numbers and stack maps stay right. The format is
 * chapter 4 of the Java Virtual Machine Specification; the JVM has accepted the file before it
 * gets here.
 */
final class Redirector {
  private static final String RUNTIME = "java/lang/Runtime";
  /** By class. Those of {@link Runtime} are instance methods, and the others static. */
  private static final Map<String, List<String>> MEMBERS = Map.of(
      "java/lang/System", List.of("exit", "in", "out", "err", "setIn", "setOut", "setErr"),
      "java/lang/IO", List.of("readln"),
      RUNTIME, List.of("exit", "halt", "addShutdownHook", "removeShutdownHook"));

  private static final int POOL_COUNT_OFFSET = 8;
  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int FIELD_REF = 9;
  private static final int METHOD_REF = 10;
  private static final int NAME_AND_TYPE = 12;
  private static final int METHOD_HANDLE = 15;
  private static final byte REF_INVOKE_STATIC = 6;
  /** By tag, a constant's length after its tag; for text, that of its length. */
  private static final String CONSTANT_LENGTHS = "-2-4488224444--324422";

  private static final int IINC = 132;
  private static final int TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171;
  private static final int INVOKEVIRTUAL = 182;
  private static final int INVOKESTATIC = 184;
  private static final int WIDE = 196;
  /** By opcode, an instruction's length, fifty to a line. */
  private static final String INSTRUCTION_LENGTHS =
      "11111111111111112323322222111111111111111111111111"
      + "11112222211111111111111111111111111111111111111111"
      + "11111111111111111111111111111111311111111111111111"
      + "11133333333333333332--111111333333355323113311-433"
      + "55";

  private final ByteBuffer file;
  /** By index, the offset of each constant's tag. */
  private final int[] constants;
  private final int poolEnd;
  private final ByteArrayOutputStream added = new ByteArrayOutputStream();
  private final DataOutputStream adder = new DataOutputStream(added);
  private int poolCount;
  /** The references whose receiver has become their first argument. */
  private final BitSet madeStatic = new BitSet();

  private Redirector(byte[] bytes) {
    file = ByteBuffer.wrap(bytes);
    poolCount = u2(POOL_COUNT_OFFSET);
    constants = new int[poolCount];
    int at = POOL_COUNT_OFFSET + 2;
    for (int index = 1; index < poolCount; index++) {
      constants[index] = at;
      int tag = u1(at);
      at += 1 + CONSTANT_LENGTHS.charAt(tag) - '0' + (tag == UTF8 ? u2(at + 1) : 0);
      index += tag == LONG || tag == DOUBLE ? 1 : 0;
    }
    poolEnd = at;
  }

  /** Returns the changed class file. It may overwrite {@code bytes}. */
  static byte[] redirect(byte[] bytes) throws IOException {
    Redirector redirector = new Redirector(bytes);
    redirector.redirectReferences();
    if (!redirector.madeStatic.isEmpty()) {
      redirector.redirectHandles();
      redirector.redirectCalls();
    }
    return redirector.assemble();
  }

  private void redirectReferences() throws IOException {
    int target = 0;
    for (int index = 1; index < constants.length; index++) {
      int at = constants[index];
      if (at == 0 || u1(at) != FIELD_REF && u1(at) != METHOD_REF) {
        continue;
      }
      String owner = text(u2(constants[u2(at + 1)] + 1));
      int name = u2(constants[u2(at + 3)] + 1);
      if (!MEMBERS.getOrDefault(owner, List.of()).contains(text(name))) {
        continue;
      }
      if (owner.equals(RUNTIME)) {
        String descriptor = text(u2(constants[u2(at + 3)] + 3));
        int withReceiver = addText("(L" + RUNTIME + ";" + descriptor.substring(1));
        file.putChar(at + 3, (char) add(NAME_AND_TYPE, name, withReceiver));
        madeStatic.set(index);
      }
      if (target == 0) {
        target = add(CLASS, addText(RankSystem.class.getName().replace('.', '/')));
      }
      file.putChar(at + 1, (char) target);
    }
  }

  /** These come from method references such as {@code Runtime.getRuntime()::exit}. */
  private void redirectHandles() {
    for (int at : constants) {
      if (at != 0 && u1(at) == METHOD_HANDLE && madeStatic.get(u2(at + 2))) {
        file.put(at + 1, REF_INVOKE_STATIC);
      }
    }
  }

  private void redirectCalls() {
    int interfaces = poolEnd + 6;
    int fields = interfaces + 2 + 2 * u2(interfaces);
    int methods = redirectMembers(fields);
    redirectMembers(methods);
  }

  /** Returns the offset after a table of fields or methods. */
  private int redirectMembers(int table) {
    int at = table + 2;
    for (int members = u2(table); members > 0; members--) {
      int attributes = u2(at + 6);
      for (at += 8; attributes > 0; attributes--) {
        if (text(u2(at)).equals("Code")) {
          redirectCode(at + 14, file.getInt(at + 10));
        }
        at += 6 + file.getInt(at + 2);
      }
    }
    return at;
  }

  private void redirectCode(int start, int length) {
    for (int at = start; at < start + length; at = nextInstruction(start, at)) {
      if (u1(at) == INVOKEVIRTUAL && madeStatic.get(u2(at + 1))) {
        file.put(at, (byte) INVOKESTATIC);
      }
    }
  }

  private int nextInstruction(int start, int at) {
    // A switch's table is aligned to four bytes, and begins with its default target.
    int table = start + (at - start + 4) / 4 * 4 + 4;
    return switch (u1(at)) {
      case TABLESWITCH -> table + 8 + 4 * (file.getInt(table + 4) - file.getInt(table) + 1);
      case LOOKUPSWITCH -> table + 4 + 8 * file.getInt(table);
      case WIDE -> at + (u1(at + 1) == IINC ? 6 : 4);
      default -> at + INSTRUCTION_LENGTHS.charAt(u1(at)) - '0';
    };
  }

  private byte[] assemble() throws IOException {
    if (poolCount > Character.MAX_VALUE) {
      throw new IOException("its constant pool is too full for -dev multicore");
    }
    file.putChar(POOL_COUNT_OFFSET, (char) poolCount);
    return ByteBuffer.allocate(file.capacity() + added.size())
        .put(file.array(), 0, poolEnd)
        .put(added.toByteArray())
        .put(file.array(), poolEnd, file.capacity() - poolEnd)
        .array();
  }

  private int addText(String text) throws IOException {
    adder.writeByte(UTF8);
    adder.writeUTF(text);
    return poolCount++;
  }

  private int add(int tag, int... indices) throws IOException {
    adder.writeByte(tag);
    for (int index : indices) {
      adder.writeShort(index);
    }
    return poolCount++;
  }

  /** Exact for ASCII, which is all that it is compared with. */
  private String text(int index) {
    return new String(file.array(), constants[index] + 3, u2(constants[index] + 1), ISO_8859_1);
  }

  private int u1(int at) {
    return Byte.toUnsignedInt(file.get(at));
  }

  private int u2(int at) {
    return file.getChar(at);
  }
}
