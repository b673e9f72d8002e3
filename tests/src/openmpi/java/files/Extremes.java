package files;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Request;

/** Checks that each need a setting of their own. */
public class Extremes extends FileChecks {
  private static Datatype stripe(int doubles) throws Exception {
    return Shape.of(MPI.DOUBLE, 8).resized(8 * doubles).type();
  }

  /** The folder is on a disk of 1 MiB. Only rank 0 writes in a strided collective. */
  public void fullDiskFailsEveryRank() throws Exception {
    File file = open(NEW);
    int count = 1 << 18;
    ByteBuffer data = MPI.newByteBuffer(8 * count);
    int own = rank == 0 ? count : 0;
    String text = fails(MPI.ERR_NO_SPACE, () -> file.writeAtAll(0, data, own, MPI.DOUBLE));
    expect(text.contains(name), text);
    fails(MPI.ERR_NO_SPACE, () -> file.writeOrdered(data, own, MPI.DOUBLE));
    fails(MPI.ERR_NO_SPACE, () -> file.preallocate(2 << 20));
    file.setView(8 * rank, MPI.DOUBLE, stripe(size), "native");
    fails(MPI.ERR_NO_SPACE, () -> file.writeAt(0, data, count, MPI.DOUBLE));
    fails(MPI.ERR_NO_SPACE, () -> file.writeAtAll(count, data, 2, MPI.DOUBLE));
    Request request = file.iWriteAtAll(count, data, 2, MPI.DOUBLE);
    fails(MPI.ERR_NO_SPACE, request::waitFor);
    file.setSize(0);
    file.writeAll(data, 2, MPI.DOUBLE);
    equal(16L * size, file.getSize(), "the size once there is room");
    world.barrier();
    if (rank == 0) {
      file.iWrite(data, count, MPI.DOUBLE).free();
    }
    fails(MPI.ERR_NO_SPACE, file::close);

    File device = new File(world, "/dev/full", MPI.MODE_WRONLY);
    fails(MPI.ERR_NO_SPACE, () -> device.writeAll(data, own, MPI.DOUBLE));
    device.close();
  }

  /** The JVM has far less direct memory than one item holds. It counts system calls in /proc. */
  public void longTransfersTakeFewCallsAndLittleMemory() throws Exception {
    int count = 2 << 20;
    double[] values = new double[2 * count];
    Arrays.setAll(values, i -> i % 2 == 0 ? i * size + rank : -1);
    Datatype everyOther = Datatype.createVector(count, 1, 2, MPI.DOUBLE);
    everyOther.commit();
    File file = open(NEW);
    file.setView(8 * rank, MPI.DOUBLE, stripe(size + 1), "native");
    long before = counted("sysc");
    file.writeAll(values, 1, everyOther);
    for (Form form : new Form[] {Form.AT, Form.AT_ALL}) {
      double[] back = new double[2 * count];
      Arrays.fill(back, -1);
      if (form == Form.AT) {
        file.readAt(0, back, 1, everyOther);
      } else {
        file.readAtAll(0, back, 1, everyOther);
      }
      expect(Arrays.equals(values, back), "the doubles differ after " + form);
    }
    long calls = counted("sysc") - before;
    expect(calls < 1000, calls + " reads and writes");
    file.close();
    // Linux counts the bytes that are deleted before they have reached the disk.
    onFirst(() -> Files.delete(path));
    long unwritten = counted("cancelled_write_bytes");
    expect(unwritten < count, "close has left " + unwritten + " bytes off the disk");
  }

  private static long counted(String prefix) throws Exception {
    return Files.readAllLines(Path.of("/proc/self/io")).stream()
        .filter(line -> line.startsWith(prefix))
        .mapToLong(line -> Long.parseLong(line.split(" ")[1]))
        .sum();
  }

  /** It needs a heap of 3 GiB. */
  public void oneCallPassesTwoGibibytes() throws Exception {
    long[] values = new long[(1 << 28) + 1000];
    Arrays.setAll(values, i -> i);
    File file = open(NEW);
    equal(values.length, file.write(values, values.length, MPI.LONG).getCount(MPI.LONG), "count");
    Arrays.fill(values, -1);
    file.readAt(8, values, values.length, MPI.LONG);
    for (int i = 0; i < values.length; i++) {
      expect(values[i] == (i + 1 < values.length ? i + 1 : -1), "a long differs");
    }
    file.close();
  }

  public void fatalHandlerEndsTheJob() throws Exception {
    File file = open(NEW);
    file.setErrhandler(MPI.ERRORS_ARE_FATAL);
    fails(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_SET));
  }

  /** A deadlock, in which rank 0 waits for the file's own thread. */
  public void waitsForRankThatNeverWrites() throws Exception {
    File file = open(NEW);
    if (rank == 0) {
      file.iWriteAll(MPI.newIntBuffer(1), 1, MPI.INT).waitFor();
    }
    world.barrier();
  }

  /** The test kills the job once it has printed. */
  public void sharesItsPointerForEver() throws Exception {
    File file = open(NEW);
    file.writeShared(new byte[1], 1, MPI.BYTE);
    onFirst(() -> System.out.println("written"));
    Thread.sleep(Long.MAX_VALUE);
  }
}
