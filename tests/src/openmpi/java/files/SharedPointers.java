package files;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.File;
import mpi.MPI;

/** The shared pointer and the ordered calls. */
public class SharedPointers extends FileChecks {
  private static final int RECORDS = 40;

  private static int[] ints(byte[] bytes) {
    int[] ints = new int[bytes.length / 4];
    ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asIntBuffer().get(ints);
    return ints;
  }

  public void eachRecordIsWrittenAndReadOnce() throws Exception {
    File file = open(NEW);
    file.setView(0, MPI.INT, MPI.INT, "native");
    IntBuffer record = MPI.newIntBuffer(2);
    for (int i = 0; i < RECORDS; i++) {
      record.put(0, rank).put(1, i);
      if (i % 2 == 0) {
        equal(2, file.writeShared(record, 2, MPI.INT).getCount(MPI.INT), "the count");
      } else {
        file.iWriteShared(record, 2, MPI.INT).waitFor();
      }
    }
    int[] written = ints(contents());
    int[] next = new int[size];
    for (int i = 0; i < written.length; i += 2) {
      equal(next[written[i]]++, written[i + 1], "the record at " + i);
    }
    equal(2 * RECORDS * size, written.length, "the length");
    equal(written.length, file.getPositionShared(), "the shared position");
    equal(0, file.getPosition(), "the individual position");

    file.seekShared(-written.length, MPI.SEEK_END);
    int[] seen = new int[RECORDS * size];
    for (int i = 0; ; i++) {
      int count = i % 2 == 0
          ? file.readShared(record, 2, MPI.INT).getCount(MPI.INT)
          : file.iReadShared(record, 2, MPI.INT).waitStatus().getCount(MPI.INT);
      if (count == 0) {
        break;
      }
      seen[record.get(0) * RECORDS + record.get(1)]++;
    }
    world.allReduce(seen.clone(), seen, seen.length, MPI.INT, MPI.SUM);
    expect(Arrays.stream(seen).allMatch(times -> times == 1), "reads " + Arrays.toString(seen));
    file.close();
  }

  public void orderedCallsGoByRank() throws Exception {
    File file = open(NEW);
    file.setView(0, MPI.INT, MPI.INT, "native");
    int total = size * (size - 1) / 2;
    int[] first = IntStream.range(0, rank).map(i -> rank * (rank - 1) / 2 + i).toArray();
    equal(rank, file.writeOrdered(first, rank, MPI.INT).getCount(MPI.INT), "the count");
    equal(total, file.getPositionShared(), "the shared position");
    int[] second = {total + rank};
    file.writeOrderedBegin(second, 1, MPI.INT);
    equal(1, file.writeOrderedEnd(second).getCount(MPI.INT), "the split count");
    same(IntStream.range(0, total + size).toArray(), ints(contents()), "the file");

    file.seekShared(-size, MPI.SEEK_CUR);
    int[] back = {-1, -1};
    int count = file.readOrdered(back, 2, MPI.INT).getCount(MPI.INT);
    equal(Math.max(0, Math.min(2, size - 2 * rank)), count, "the count at the end");
    for (int i = 0; i < 2; i++) {
      equal(i < count ? total + 2 * rank + i : -1, back[i], "int " + i);
    }
    file.seekShared(0, MPI.SEEK_SET);
    file.readOrderedBegin(back, 1, MPI.INT);
    equal(1, file.readOrderedEnd(back).getCount(MPI.INT), "the split count");
    equal(rank, back[0], "the ordered int");
    file.setView(4, MPI.INT, MPI.INT, "native");
    equal(0, file.getPositionShared(), "the shared position in a new view");
    file.close();
  }

  /** Each rank in turn watches the file, outside MPI, until all others have written. */
  public void needsNoCallByOthers() throws Exception {
    File file = open(NEW);
    for (int idle = 0; idle < size; idle++) {
      if (rank != idle) {
        file.writeShared(new byte[1], 1, MPI.BYTE);
      }
      while (Files.size(path) < (idle + 1L) * (size - 1)) {
        Thread.sleep(1);
      }
      world.barrier();
    }
    file.close();
  }

  public void appendStartsAtTheEnd() throws Exception {
    onFirst(() -> Files.write(path, new byte[] {9, 9, 9}));
    File file = open(MPI.MODE_WRONLY | MPI.MODE_APPEND);
    equal(3, file.getPosition(), "the position");
    equal(3, file.getPositionShared(), "the shared position");
    file.writeOrdered(new byte[] {(byte) rank}, 1, MPI.BYTE);
    file.close();
    byte[] expected = new byte[3 + size];
    for (int i = 0; i < expected.length; i++) {
      expected[i] = (byte) (i < 3 ? 9 : i - 3);
    }
    same(expected, contents(), "the file");
  }

  public void sequentialFileHasOnlyTheSharedPointer() throws Exception {
    File file = open(MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_SEQUENTIAL);
    file.writeShared(new byte[4], 4, MPI.BYTE);
    file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native");
    equal(4L * size, file.getView().getDisp(), "the displacement");
    int[] one = {rank};
    file.writeOrdered(one, 1, MPI.INT);
    fails(MPI.ERR_UNSUPPORTED_OPERATION, () -> file.write(one, 1, MPI.INT));
    fails(MPI.ERR_UNSUPPORTED_OPERATION, () -> file.writeAtAll(0, one, 1, MPI.INT));
    fails(MPI.ERR_UNSUPPORTED_OPERATION, () -> file.seek(0, MPI.SEEK_SET));
    fails(MPI.ERR_UNSUPPORTED_OPERATION, () -> file.seekShared(0, MPI.SEEK_SET));
    fails(MPI.ERR_UNSUPPORTED_OPERATION, () -> file.setSize(0));
    file.close();
    int[] expected = IntStream.range(-size, size).map(i -> Math.max(0, i)).toArray();
    same(expected, ints(contents()), "the file");
  }
}
