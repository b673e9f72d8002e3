package openmpi;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.Win;

/**
 * Random one-sided operations in every mode of synchronisation, against arrays. Each origin has a
 * share of each window to itself, and every rank plays all ranks' operations on the arrays.
 */
public final class WindowModel extends Suite {
  private enum Mode { FENCE, POST_AND_WAIT, POST_AND_TEST, LOCK, LOCK_ALL, REQUESTS }

  /** Lengths on both sides of staging, the mailbox, a long put and a piece of an update. */
  private static final int[] LENGTHS = {0, 1, 1, 2, 6, 58, 66, 300, 1030, 1600};

  private static final int SHARE = 3 * 1600;
  private static final int ROUNDS = 2;

  private record Update(Op op, LongBinaryOperator model) {}

  /** A datatype, and the cells that so many of its items cover, in order. */
  private record Shape(Datatype type, int count, int[] cells) {}

  private final List<Update> updates = List.of(
      new Update(MPI.SUM, Long::sum), new Update(MPI.MAX, Math::max),
      new Update(MPI.PROD, (a, b) -> a * b), new Update(MPI.BXOR, (a, b) -> a ^ b),
      new Update(MPI.REPLACE, (a, b) -> b), new Update(MPI.NO_OP, (a, b) -> a));

  private final Random random = new Random(Long.getLong("sysvdev.test.seed", 1));
  private final long[][] model = new long[size][size * SHARE];
  private final List<Runnable> expectations = new ArrayList<>();
  private final List<Request> requests = new ArrayList<>();

  public WindowModel() throws MPIException {}

  public void allocated() throws Exception {
    play(Cells.Kind.ALLOCATED);
  }

  public void ofBuffer() throws Exception {
    play(Cells.Kind.OF_BUFFER);
  }

  public void dynamic() throws Exception {
    play(Cells.Kind.DYNAMIC);
  }

  private void play(Cells.Kind kind) throws Exception {
    try (Cells cells = new Cells(kind, size * SHARE, world)) {
      for (int round = 0; round < ROUNDS; round++) {
        for (Mode mode : Mode.values()) {
          epoch(cells, mode);
          verify();
          if (cells.own != null && mode.compareTo(Mode.LOCK) < 0) {
            equal(model[rank], Cells.toArray(cells.own));
          }
          world.barrier();
          equal(model[next], cells.read(next, size * SHARE));
          world.barrier();
        }
      }
    }
  }

  private void verify() {
    expectations.forEach(Runnable::run);
    expectations.clear();
  }

  private void epoch(Cells cells, Mode mode) throws Exception {
    Win win = cells.win;
    Group all = win.getGroup();
    switch (mode) {
      case FENCE -> {
        win.fence(MPI.MODE_NOPRECEDE);
        operateEverywhere(cells, mode);
        win.fence(0);
        verify();
        operateEverywhere(cells, mode);
        win.fence(MPI.MODE_NOSUCCEED);
      }
      case POST_AND_WAIT, POST_AND_TEST -> {
        win.start(all, 0);
        win.post(all, 0);
        operateEverywhere(cells, mode);
        win.complete();
        verify();
        if (mode == Mode.POST_AND_WAIT) {
          win.waitFor();
        }
        while (mode == Mode.POST_AND_TEST && !win.test()) {
          Thread.yield();
        }
      }
      case LOCK -> {
        for (int target = 0; target < size; target++) {
          win.lock(random.nextBoolean() ? MPI.LOCK_SHARED : MPI.LOCK_EXCLUSIVE, target, 0);
          operateAt(cells, mode, target);
          win.flushLocal(target);
          verify();
          win.flush(target);
          operateAt(cells, mode, target);
          win.unlock(target);
        }
      }
      default -> {
        win.lockAll(random.nextBoolean() ? MPI.MODE_NOCHECK : 0);
        operateEverywhere(cells, mode);
        if (mode == Mode.REQUESTS) {
          Request.waitAll(requests.toArray(new Request[0]));
          requests.clear();
        } else {
          win.flushLocalAll();
        }
        verify();
        win.flushAll();
        operateEverywhere(cells, Mode.LOCK_ALL);
        win.unlockAll();
      }
    }
  }

  private void operateEverywhere(Cells cells, Mode mode) throws Exception {
    for (int target = 0; target < size; target++) {
      operateAt(cells, mode, target);
    }
  }

  /** A put or a get stands alone. Updates may follow one another, since they are ordered. */
  private void operateAt(Cells cells, Mode mode, int target) throws Exception {
    for (int origin = 0; origin < size; origin++) {
      int choice = random.nextInt(7);
      for (int i = 0; i < (choice < 4 ? 1 : 2 * (choice - 4)); i++) {
        Update update = choice < 4 ? null : updates.get(random.nextInt(updates.size()));
        boolean fetches = update == null
            ? choice < 2
            : random.nextBoolean() || update.op == MPI.NO_OP;
        operate(cells, mode == Mode.REQUESTS, origin, target, update, fetches);
      }
    }
  }

  private void operate(
      Cells cells, boolean isRequest, int origin, int target, Update update, boolean fetches)
      throws Exception {
    int length = LENGTHS[random.nextInt(LENGTHS.length)];
    Shape from = shape(length);
    Shape there = shape(length);
    Shape to = shape(length);
    int first = origin * SHARE + random.nextInt(SHARE - 2 * length);
    long[] operand = random.longs(2 * length).toArray();
    long[] expected = new long[2 * length];
    for (int i = 0; i < length; i++) {
      long given = operand[from.cells[i]];
      long before = model[target][first + there.cells[i]];
      expected[to.cells[i]] = fetches ? before : 0;
      model[target][first + there.cells[i]] =
          update != null ? update.model.applyAsLong(before, given) : fetches ? before : given;
    }
    if (origin != rank) {
      return;
    }
    LongBuffer out = Cells.of(operand);
    LongBuffer in = MPI.newLongBuffer(2 * length);
    expectations.add(() -> equal(expected, Cells.toArray(in)));
    Win win = cells.win;
    int at = cells.at(first);
    if (isRequest) {
      requests.add(update == null
          ? fetches
              ? win.rGet(in, to.count, to.type, target, at, there.count, there.type)
              : win.rPut(out, from.count, from.type, target, at, there.count, there.type)
          : fetches
              ? win.rGetAccumulate(out, from.count, from.type, in, to.count, to.type,
                  target, at, there.count, there.type, update.op)
              : win.rAccumulate(
                  out, from.count, from.type, target, at, there.count, there.type, update.op));
    } else if (update == null && fetches) {
      win.get(in, to.count, to.type, target, at, there.count, there.type);
    } else if (update == null) {
      win.put(out, from.count, from.type, target, at, there.count, there.type);
    } else if (fetches) {
      win.getAccumulate(out, from.count, from.type, in, to.count, to.type,
          target, at, there.count, there.type, update.op);
    } else {
      win.accumulate(out, from.count, from.type, target, at, there.count, there.type, update.op);
    }
  }

  /** Gives so many cells among twice as many. */
  private Shape shape(int length) throws MPIException {
    int choice = length == 0 ? 0 : random.nextInt(length % 2 == 0 ? 6 : 5);
    Datatype type = switch (choice) {
      case 2 -> Datatype.createVector(length, 1, 2, MPI.LONG);
      case 3 -> Datatype.createResized(MPI.LONG, 0, 2 * Long.BYTES);
      case 4 -> Datatype.createIndexed(new int[] {length}, new int[] {1}, MPI.LONG);
      case 5 -> Datatype.createContiguous(
          length / 2, Datatype.createIndexed(new int[] {1, 1}, new int[] {2, 0}, MPI.LONG));
      default -> MPI.LONG;
    };
    type.commit();
    int[] cells = IntStream.range(0, length).map(i -> switch (choice) {
      case 2, 3 -> 2 * i;
      case 4 -> i + 1;
      case 5 -> i / 2 * 3 + (i % 2 == 0 ? 2 : 0);
      default -> i;
    }).toArray();
    return new Shape(type, choice < 2 || choice == 3 ? length : 1, cells);
  }
}
