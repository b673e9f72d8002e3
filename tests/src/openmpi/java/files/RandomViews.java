package files;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/** Reads and writes through random views, beside a model of the file that every rank keeps. */
public class RandomViews extends FileChecks {
  private static final int ROUNDS = Integer.getInteger("rounds", 80);
  private static final int MAX_ETYPES = 90;

  private Random random;
  private byte[] model;
  private Shape etype;
  private boolean swaps;
  private final Shape[] filetypes = new Shape[size];
  private final int[] displacements = new int[size];

  public void matchTheModel() throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      random = new Random(seed * 1_000_003 + round);
      model = bytes(pick(0, 300, 3000));
      onFirst(() -> Files.write(path, model));
      File file = new File(world, name, MPI.MODE_RDWR, hints());
      file.setAtomicity(random.nextInt(6) == 0);
      Form[] forms = Form.values();
      setView(file, true);
      write(file, forms[round % forms.length]);
      write(file, Form.AT_ALL);
      read(file, forms[round / 2 % forms.length]);
      setView(file, false);
      read(file, Form.AT_ALL);
      file.close();
    }
  }

  private int pick(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private Info hints() throws MPIException {
    Info info = new Info();
    info.set("cb_buffer_size", Integer.toString(pick(16, 61, 256, 1000, 1 << 20)));
    info.set("cb_nodes", Integer.toString(1 + random.nextInt(size)));
    info.set("write_locks", Boolean.toString(random.nextInt(4) > 0));
    info.set("sync_on_close", "false");
    return info;
  }

  /** The ranks' views are disjoint, or else each rank has its own idea of the file. */
  private void setView(File file, boolean areDisjoint) throws MPIException {
    Shape[] etypes = {
      Shape.of(MPI.BYTE, 1), Shape.of(MPI.CHAR, 2), Shape.of(MPI.INT, 4), Shape.of(MPI.DOUBLE, 8),
      Shape.of(MPI.FLOAT_COMPLEX, 4, 4), Shape.mixed()
    };
    etype = etypes[random.nextInt(etypes.length)];
    long plan = random.nextLong();
    for (int r = 0; r < size; r++) {
      drawView(new Random(areDisjoint ? plan : random.nextLong()), r);
    }
    String representation = new String[] {"native", "internal", "external32"}[random.nextInt(3)];
    swaps =
        representation.equals("external32") && ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;
    file.setView(displacements[rank], etype.type(), filetypes[rank].type(), representation);
    equal(0, file.getPosition(), "the position in a new view");
  }

  private void drawView(Random plan, int r) throws MPIException {
    displacements[r] = plan.nextInt(20);
    int kind = plan.nextInt(5);
    int block = 1 + plan.nextInt(5);
    if (kind == 0) {
      displacements[r] += r * 4 * MAX_ETYPES * etype.extent();
      filetypes[r] = etype;
    } else if (kind <= 2) {
      int hole = new int[] {0, 0, 1, 17_000 / etype.extent()}[plan.nextInt(4)];
      displacements[r] += r * block * etype.extent();
      filetypes[r] = etype.vector(kind == 1 ? 1 : 7, block, size * block + hole);
    } else {
      int[] owners = plan.ints(4 * block * size, -1, size).toArray();
      int[] own = IntStream.range(0, owners.length).filter(i -> owners[i] == r).toArray();
      Shape tile = etype.indexed(own, owners.length);
      filetypes[r] = kind == 3 ? tile : tile.vector(3, 2, 3);
    }
  }

  /** One rank's part in a call. */
  private record Part(Shape memory, int count, int offset, byte[] buffer) {
    int bytes() {
      return count * memory.size();
    }
  }

  private Part[] drawParts() throws MPIException {
    Part[] parts = new Part[size];
    for (int r = 0; r < size; r++) {
      Shape memory = switch (random.nextInt(4)) {
        case 0 -> etype.vector(1 + random.nextInt(20), 2, 3);
        case 1 -> etype.indexed(new int[] {4, 0, 2}, 5);
        default -> etype;
      };
      int most = filetypes[r].size() == 0 ? 0 : MAX_ETYPES * etype.size() / memory.size();
      int count = random.nextInt(8) == 0 ? 0 : random.nextInt(most + 1);
      parts[r] = new Part(memory, count, random.nextInt(30), bytes(count * memory.extent() + 3));
    }
    return parts;
  }

  private int place(int r, Part part, int position) {
    return displacements[r] + filetypes[r].place(part.offset * etype.size() + position, false);
  }

  private void write(File file, Form form) throws Exception {
    Part[] parts = drawParts();
    for (int r = 0; r < size; r++) {
      Part part = parts[r];
      int end = part.bytes() == 0 ? 0 : place(r, part, part.bytes() - 1) + 1;
      model = Arrays.copyOf(model, Math.max(model.length, end));
      for (int i = 0; i < part.bytes(); i++) {
        model[place(r, part, i)] = part.buffer[part.memory.place(i, swaps)];
      }
    }
    Part own = parts[rank];
    same(own.buffer, call(file, form, true, own, own.bytes()), "the written buffer");
    same(model, contents(), "the file after " + form);
    equal(model.length, file.getSize(), "the size");
    world.barrier();
  }

  private void read(File file, Form form) throws Exception {
    Part own = drawParts()[rank];
    byte[] expected = own.buffer.clone();
    int found = 0;
    for (; found < own.bytes() && place(rank, own, found) < model.length; found++) {
      expected[own.memory.place(found, swaps)] = model[place(rank, own, found)];
    }
    same(expected, call(file, form, false, own, found), "the buffer after " + form);
    if (filetypes[rank].size() > 0) {
      equal(place(rank, own, 0), file.getByteOffset(own.offset), "the byte offset");
      int end = 0;
      while (place(rank, own, (end - own.offset) * etype.size()) < model.length) {
        end++;
      }
      file.seek(0, MPI.SEEK_END);
      equal(end, file.getPosition(), "the end");
    }
  }

  /** Checks the count and the pointer, and returns the buffer afterwards. */
  private byte[] call(File file, Form form, boolean writes, Part part, int bytes) throws Exception {
    ByteBuffer buffer = MPI.newByteBuffer(part.buffer.length).put(part.buffer);
    int before = form.movesPointer() ? part.offset : 77;
    file.seek(100, MPI.SEEK_SET);
    file.seek(before - 100, MPI.SEEK_CUR);
    Status status =
        writes
            ? form.write(file, part.offset, buffer, part.count, part.memory.type())
            : form.read(file, part.offset, buffer, part.count, part.memory.type());
    equal(bytes, status.getCount(MPI.BYTE), "the count of " + form);
    int moved = form.movesPointer() ? part.bytes() / etype.size() : 0;
    equal(before + moved, file.getPosition(), "the position after " + form);
    byte[] after = new byte[part.buffer.length];
    buffer.get(0, after);
    return after;
  }
}
