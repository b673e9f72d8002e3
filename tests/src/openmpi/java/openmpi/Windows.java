package openmpi;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Win;
import sysvdev.SharedMemory;

/** Windows: atomicity, locks, progress, errors and properties. {@link WindowModel} moves data. */
public final class Windows extends Suite {
  // Open MPI's values, for which class MPI has no constants.

  private static final int ERR_RMA_RANGE = 68;
  private static final int ERR_RMA_ATTACH = 69;
  private static final int ERR_RMA_FLAVOR = 70;

  private interface OnCells {
    void run(Cells cells) throws Exception;
  }

  public Windows() throws MPIException {}

  private void onEachKind(int count, OnCells body) throws Exception {
    for (Cells.Kind kind : Cells.Kind.values()) {
      Cells cells = new Cells(kind, count, world);
      body.run(cells);
      cells.close();
    }
  }

  public void threadsDrawEachTicketOnce() throws Exception {
    int draws = 40;
    onEachKind(1 + 2 * draws * size, cells -> {
      long[] drawn = new long[2 * draws];
      cells.win.lockAll(0);
      List<FutureTask<Void>> tasks = new ArrayList<>();
      for (int first : new int[] {0, draws}) {
        Callable<Void> draw = () -> {
          for (int i = first; i < first + draws; i++) {
            drawn[i] = cells.fetch(0, 0, MPI.SUM, 1);
          }
          return null;
        };
        tasks.add(new FutureTask<>(draw));
        new Thread(tasks.get(tasks.size() - 1)).start();
      }
      for (FutureTask<Void> task : tasks) {
        task.get();
      }
      for (long ticket : drawn) {
        equal(0L, cells.fetch(0, 1 + (int) ticket, MPI.REPLACE, 1));
      }
      cells.win.unlockAll();
      world.barrier();
      equal(2L * draws * size, cells.read(0, 1)[0]);
    });
  }

  public void overlappingAccumulatesLoseNothing() throws Exception {
    int count = 20_000;
    int rounds = 10;
    LongBuffer steps = Cells.of(LongStream.range(0, count).toArray());
    onEachKind(count, cells -> {
      // Together they are more than one batch holds.
      cells.win.fence(0);
      for (int i = 0; i < rounds; i++) {
        cells.win.accumulate(steps, count, MPI.LONG, 0, 0, count, MPI.LONG, MPI.SUM);
      }
      cells.win.fence(0);
      equal(LongStream.range(0, count).map(i -> i * rounds * size).toArray(), cells.read(0, count));
    });
  }

  public void exclusiveLockExcludesWritersAndReaders() throws Exception {
    int rounds = 30;
    onEachKind(2, cells -> {
      Win win = cells.win;
      LongBuffer value = Cells.of(0);
      for (int i = 0; i < rounds; i++) {
        win.lock(MPI.LOCK_EXCLUSIVE, size - 1, 0);
        win.get(value, 1, MPI.LONG, size - 1, 0, 1, MPI.LONG);
        win.flush(size - 1);
        value.put(0, value.get(0) + 1);
        for (int cell = 0; cell < 2; cell++) {
          win.put(value, 1, MPI.LONG, size - 1, cells.at(cell), 1, MPI.LONG);
          win.flush(size - 1);
          Thread.yield();
        }
        win.unlock(size - 1);
        long[] pair = cells.read(size - 1, 2);
        equal(pair[0], pair[1]);
      }
      world.barrier();
      equal((long) rounds * size, cells.read(size - 1, 1)[0]);
    });
  }

  public void sharedLocksAreHeldTogether() throws Exception {
    onEachKind(1, cells -> {
      cells.win.lock(MPI.LOCK_SHARED, 0, 0);
      world.barrier();
      equal(0L, cells.fetch(0, 0, MPI.NO_OP, 5));
      cells.win.unlock(0);
    });
  }

  public void oneRankWinsCompareAndSwap() throws Exception {
    onEachKind(1, cells -> {
      LongBuffer before = Cells.of(-1);
      cells.win.fence(0);
      cells.win.compareAndSwap(Cells.of(rank + 1), Cells.of(0), before, MPI.LONG, 0, 0);
      cells.win.fence(0);
      long winner = cells.read(0, 1)[0];
      check(winner >= 1 && winner <= size, "the winner is " + winner);
      equal(winner == rank + 1 ? 0 : winner, before.get(0));
    });
  }

  public void operandAndResultMayBeOneBuffer() throws Exception {
    onEachKind(1, cells -> {
      LongBuffer both = Cells.of(rank + 5);
      cells.win.lock(MPI.LOCK_SHARED, next, 0);
      cells.win.fetchAndOp(both, both, MPI.LONG, next, 0, MPI.SUM);
      cells.win.unlock(next);
      equal(List.of(0L, rank + 5L), List.of(both.get(0), cells.read(next, 1)[0]));
    });
  }

  public void targetNeedsNoCall() throws Exception {
    for (Cells.Kind kind : List.of(Cells.Kind.OF_BUFFER, Cells.Kind.DYNAMIC)) {
      try (Cells cells = new Cells(kind, 1, world)) {
        if (rank > 0) {
          cells.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
          cells.fetch(0, 0, MPI.SUM, 1);
          cells.win.unlock(0);
        }
        while (rank == 0 && cells.own.get(0) < size - 1) {
          Thread.sleep(1);
        }
        cells.win.sync();
      }
    }
  }

  public void idleServiceUsesNoCpuAndEndsWithItsWindow() throws Exception {
    Cells cells = new Cells(Cells.Kind.OF_BUFFER, 1, world);
    equal(0L, cells.read(next, 1)[0]);
    world.barrier();
    List<Thread> services = Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("sysvdev-window")).toList();
    equal(size > 1, !services.isEmpty());
    long before;
    do {
      before = cpuNanos(services);
      Thread.sleep(50);
    } while (cpuNanos(services) != before);
    cells.close();
    world.barrier();
    check(services.stream().noneMatch(Thread::isAlive), "a service thread is left");
  }

  private static long cpuNanos(List<Thread> threads) {
    return threads.stream().mapToLong(Thread::getId)
        .map(ManagementFactory.getThreadMXBean()::getThreadCpuTime).sum();
  }

  public void windowKeepsItsBufferUntilFreed() throws Exception {
    LongBuffer buffer = Cells.of(rank + 7);
    final WeakReference<LongBuffer> kept = new WeakReference<>(buffer);
    final Win win = new Win(buffer, 1, 1, MPI.INFO_NULL, world);
    buffer = Cells.of(0);
    System.gc();
    check(kept.get() != null, "the buffer was collected");
    win.fence(0);
    win.get(buffer, 1, MPI.LONG, next, 0, 1, MPI.LONG);
    win.fence(0);
    equal(next + 7L, buffer.get(0));
    win.free();
  }

  public void unitsSizesAndTypesDifferByRank() throws Exception {
    IntBuffer own = MPI.newIntBuffer(4 * (rank + 1));
    Win win = new Win(own, 4 * (rank + 1), rank + 1, MPI.INFO_NULL, world);
    equal(16 * (rank + 1), win.getAttr(MPI.WIN_SIZE));
    equal(4 * (rank + 1), win.getAttr(MPI.WIN_DISP_UNIT));
    check((Long) win.getAttr(MPI.WIN_BASE) != 0, "the base is 0");
    win.fence(0);
    win.put(MPI.newByteBuffer(4).putInt(0, 9), 1, MPI.INT, next, 3, 1, MPI.INT);
    win.put(null, 1, MPI.INT, MPI.PROC_NULL, 0, 1, MPI.INT);
    win.fence(0);
    equal(9, own.get(3 * (rank + 1)));
    win.free();
  }

  public void pairsAndUnalignedValuesAccumulate() throws Exception {
    ByteBuffer own = MPI.newByteBuffer(43).putInt(12, -5);
    Win win = new Win(own, 43, 1, MPI.INFO_NULL, world);
    ByteBuffer pairs = MPI.newByteBuffer(32)
        .putDouble(0, rank + 1).putInt(8, rank).putInt(12, 99).putDouble(16, 2).putInt(24, rank);
    win.fence(0);
    win.accumulate(pairs, 2, MPI.DOUBLE_INT, 0, 0, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    win.accumulate(pairs, 1, MPI.DOUBLE, 0, 33, 1, MPI.DOUBLE, MPI.SUM);
    win.fence(0);
    if (rank == 0) {
      equal(List.of(1.0 * size, size - 1, -5, 2.0, 0, size * (size + 1) / 2.0),
          List.of(own.getDouble(0), own.getInt(8), own.getInt(12), own.getDouble(16),
              own.getInt(24), own.getDouble(33)));
    }
    win.free();
  }

  public void allocatedWindowPassesTwoGibibytes() throws Exception {
    int count = 300_000_000;
    try (Cells cells = new Cells(Cells.Kind.ALLOCATED, rank == 0 ? count : 0, world)) {
      equal(rank == 0 ? (Object) (8L * count) : (Object) 0, cells.win.getAttr(MPI.WIN_SIZE));
      LongBuffer tail = MPI.newLongBuffer(2000);
      cells.win.fence(0);
      cells.win.accumulate(Cells.of(1), 1, MPI.LONG, 0, count - 1, 1, MPI.LONG, MPI.SUM);
      cells.win.fence(0);
      cells.win.get(tail, 2000, MPI.LONG, 0, count - 2000, 2000, MPI.LONG);
      cells.win.fence(0);
      equal((long) size, tail.get(1999));
    }
  }

  public void dynamicBuffersFollowOneAnother() throws Exception {
    try (Cells cells = new Cells(Cells.Kind.DYNAMIC, 2, world)) {
      Win win = cells.win;
      LongBuffer second = Cells.of(rank, 0);
      win.attach(second, 1);
      fails(ERR_RMA_ATTACH, () -> win.attach(second, 2));
      fails(ERR_RMA_ATTACH, () -> win.attach(Cells.of(1), 2));
      win.detach(cells.own);
      fails(MPI.ERR_BASE, () -> win.detach(cells.own));
      world.barrier();
      win.lockAll(0);
      equal((long) next, cells.fetch(next, 2, MPI.NO_OP, 0));
      fails(ERR_RMA_RANGE, () -> cells.fetch(next, 0, MPI.SUM, 1));
      LongBuffer many = MPI.newLongBuffer(5000);
      fails(ERR_RMA_RANGE, () -> win.rPut(many, 5000, MPI.LONG, next, 16, 5000, MPI.LONG));
      fails(ERR_RMA_RANGE, () -> win.rGet(many, 5000, MPI.LONG, next, 16, 5000, MPI.LONG));
      equal((long) next, cells.fetch(next, 2, MPI.NO_OP, 0));
      win.unlockAll();
    }
  }

  public void badOperationsAreRefused() throws Exception {
    for (Cells.Kind kind : List.of(Cells.Kind.ALLOCATED, Cells.Kind.OF_BUFFER)) {
      try (Cells cells = new Cells(kind, 4, world)) {
        cells.win.fence(0);
        refuseOperations(cells.win);
        cells.win.fence(MPI.MODE_NOSUCCEED);
        equal(new long[4], cells.read(next, 4));
        fails(ERR_RMA_FLAVOR, () -> cells.win.attach(Cells.of(1), 1));
      }
    }
  }

  private void refuseOperations(Win win) throws Exception {
    LongBuffer two = Cells.of(1, 2);
    Datatype backwards = Datatype.createVector(2, 1, -1, MPI.LONG);
    backwards.commit();
    Datatype longs = MPI.LONG;
    String text = fails(ERR_RMA_RANGE, () -> win.put(two, 2, longs, next, 3, 2, longs));
    check(text.contains("bytes 24 to 39, but the window of rank " + next + " has 32"), text);
    fails(ERR_RMA_RANGE, () -> win.get(two, 2, longs, next, 0, 1, backwards));
    fails(ERR_RMA_RANGE, () -> win.fetchAndOp(two, two, longs, next, Integer.MAX_VALUE, MPI.SUM));
    fails(MPI.ERR_DISP, () -> win.put(two, 1, longs, next, -1, 1, longs));
    fails(MPI.ERR_RANK, () -> win.put(two, 1, longs, size, 0, 1, longs));
    fails(MPI.ERR_RANK, () -> win.put(two, 1, longs, MPI.ANY_SOURCE, 0, 1, longs));
    fails(MPI.ERR_COUNT, () -> win.put(two, -1, longs, next, 0, 1, longs));
    fails(MPI.ERR_BUFFER, () -> win.put(two, 3, longs, next, 0, 3, longs));
    fails(MPI.ERR_BUFFER, () -> win.put(null, 1, longs, next, 0, 1, longs));
    fails(MPI.ERR_BUFFER, () -> win.get(two.asReadOnlyBuffer(), 1, longs, next, 0, 1, longs));
    fails(MPI.ERR_TRUNCATE, () -> win.put(two, 2, longs, next, 0, 1, longs));
    fails(MPI.ERR_TRUNCATE, () -> win.get(two, 1, longs, next, 0, 2, longs));
    fails(MPI.ERR_TYPE, () -> win.put(two, 1, longs, next, 0, 1, MPI.DOUBLE));
    fails(MPI.ERR_TYPE, () -> win.put(two, 1, null, next, 0, 1, longs));
    fails(MPI.ERR_TYPE, () -> win.accumulate(two, 8, MPI.BYTE, next, 0, 1, longs, MPI.SUM));
    fails(MPI.ERR_TYPE, () -> win.fetchAndOp(two, two, backwards, next, 1, MPI.SUM));
    fails(MPI.ERR_TYPE, () -> win.compareAndSwap(two, two, two, MPI.DOUBLE, next, 0));
    for (Op op : Arrays.asList(MPI.NO_OP, MPI.MAXLOC, new Op(null, true), null)) {
      fails(MPI.ERR_OP, () -> win.accumulate(two, 1, longs, next, 0, 1, longs, op));
    }
    throwsA(IllegalArgumentException.class,
        () -> win.put(LongBuffer.allocate(1), 1, longs, next, 0, 1, longs));
  }

  public void callsOutOfTheirEpochAreRefused() throws Exception {
    onEachKind(1, cells -> {
      Win win = cells.win;
      Group all = win.getGroup();
      final Call put = () -> win.put(Cells.of(1), 1, MPI.LONG, next, 0, 1, MPI.LONG);
      misplaced(put, win::complete, win::waitFor, win::test, win::unlockAll, win::flushAll,
          () -> win.unlock(next), () -> win.flush(next), () -> win.flushLocal(next));
      fails(MPI.ERR_LOCKTYPE, () -> win.lock(0, next, 0));
      fails(MPI.ERR_ASSERT, () -> win.fence(MPI.MODE_NOCHECK));
      fails(MPI.ERR_ASSERT, () -> win.lockAll(MPI.MODE_NOPUT));
      fails(MPI.ERR_RANK, () -> win.lock(MPI.LOCK_SHARED, size, 0));
      fails(MPI.ERR_GROUP, () -> win.post(null, 0));
      win.lock(MPI.LOCK_SHARED, next, 0);
      misplaced(() -> win.lock(MPI.LOCK_SHARED, next, 0), () -> win.lockAll(0),
          () -> win.fence(0), () -> win.start(all, 0), win::free);
      win.unlock(next);
      win.lockAll(0);
      misplaced(() -> win.unlock(next));
      win.unlockAll();
      win.post(MPI.GROUP_EMPTY, 0);
      win.start(MPI.GROUP_EMPTY, 0);
      misplaced(put, () -> win.post(all, 0), () -> win.lock(MPI.LOCK_SHARED, next, 0));
      win.complete();
      check(win.test(), "an empty group has not completed");
      win.fence(MPI.MODE_NOSUCCEED);
      misplaced(put);
    });
  }

  private static void misplaced(Call... calls) throws Exception {
    for (Call call : calls) {
      fails(MPI.ERR_RMA_SYNC, call);
    }
  }

  public void oneRanksBadArgumentFailsAll() throws Exception {
    boolean isLast = rank == size - 1;
    LongBuffer own = Cells.of(0);
    Info none = MPI.INFO_NULL;
    fails(MPI.ERR_SIZE, () -> new Win(own, isLast ? -1 : 1, 1, none, world));
    fails(MPI.ERR_DISP, () -> new Win(1, isLast ? 0 : 1, none, world, own, Win.FLAVOR_SHARED));
    fails(MPI.ERR_BUFFER, () -> new Win(isLast ? own.asReadOnlyBuffer() : own, 1, 1, none, world));
    fails(ERR_RMA_FLAVOR, () -> new Win(1, 1, none, world, own, 2));
    Win tooLong = new Win(own, 9, 1, none, world);
    equal(8, tooLong.getAttr(MPI.WIN_SIZE));
    tooLong.free();
  }

  public void propertiesAreKept() throws Exception {
    Intracomm reversed = world.split(0, -rank);
    Info info = new Info();
    info.set("no_locks", "true");
    Win win = new Win(Cells.of(0), 1, 1, info, reversed);
    equal(MPI.IDENT, Group.compare(reversed.getGroup(), win.getGroup()));
    reversed.free();
    check(win.getErrhandler() == MPI.ERRORS_ARE_FATAL, "the handler was inherited");
    win.setErrhandler(MPI.ERRORS_RETURN);
    win.callErrhandler(MPI.ERR_OTHER);
    misplaced(() -> win.lockAll(0));
    info.set("no_locks", "false");
    equal("true", win.getInfo().get("no_locks"));
    win.setInfo(info);
    win.lockAll(0);
    win.unlockAll();
    equal("", win.getName());
    win.setName("cells");
    equal("cells", win.getName());
    int key = Win.createKeyval();
    equal(null, win.getAttr(key));
    win.setAttr(key, new int[] {rank});
    equal(new int[] {rank}, win.getAttr(key));
    win.deleteAttr(key);
    equal(null, win.getAttr(key));
    Win.freeKeyval(key);
    fails(MPI.ERR_KEYVAL, () -> win.setAttr(key, 1));
    win.free();
    fails(MPI.ERR_WIN, win::free);
    fails(MPI.ERR_WIN, () -> win.fence(0));
  }

  public void sharedMemoryViewsAreBuffersAndWindows() throws Exception {
    try (SharedMemory table = world.allocateShared(16L * size)) {
      DoubleBuffer mine = table.doubles(16L * rank, 2).put(0, rank + 0.5);
      Win win = new Win(mine, 2, 1, MPI.INFO_NULL, world);
      win.fence(0);
      win.put(mine, 1, MPI.DOUBLE, next, 1, 1, MPI.DOUBLE);
      win.fence(0);
      win.free();
      table.sync();
      int[] sharers = Group.translateRanks(
          table.comm().getGroup(), IntStream.range(0, table.comm().getSize()).toArray(),
          world.getGroup());
      for (int sharer : sharers) {
        equal((sharer + size - 1) % size + 0.5, table.getDouble(16L * sharer + 8));
      }
    }
  }
}
