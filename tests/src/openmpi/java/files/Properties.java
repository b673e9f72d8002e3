package files;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.FileView;
import mpi.Group;
import mpi.Info;
import mpi.MPI;

/** What a file is, apart from its data; and the unusual views. */
public class Properties extends FileChecks {
  public void queriesTellWhatWasSet() throws Exception {
    File file = open(NEW | MPI.MODE_UNIQUE_OPEN);
    equal(NEW | MPI.MODE_UNIQUE_OPEN, file.getAMode(), "the access mode");
    equal(MPI.IDENT, Group.compare(world.getGroup(), file.getGroup()), "the group");
    expect(!file.getAtomicity(), "a new file is atomic");
    file.setAtomicity(true);
    expect(file.getAtomicity(), "the file is not atomic");
    expectView(new FileView(0, MPI.BYTE, MPI.BYTE, "native"), file.getView());

    Info info = new Info();
    info.set("cb_buffer_size", Integer.toString(4096 + rank));
    info.set("cb_nodes", "many");
    info.set("unknown", "1");
    info.set("sync_on_close", Boolean.toString(rank > 0));
    file.setInfo(info);
    same("4096", file.getInfo().get("cb_buffer_size"), "the hint of rank 0");
    same(Integer.toString(size), file.getInfo().get("cb_nodes"), "a hint that makes no sense");
    same("false", file.getInfo().get("sync_on_close"), "the flag of rank 0");
    same(null, file.getInfo().get("unknown"), "an unknown hint");

    Datatype stripe = Shape.of(MPI.INT, 4).vector(2, 1, 3).type();
    info.set("cb_nodes", "1");
    file.setView(12, MPI.INT, stripe, "internal", info);
    expectView(new FileView(12, MPI.INT, stripe, "internal"), file.getView());
    same("1", file.getInfo().get("cb_nodes"), "the view's hint");
    equal(6, file.getTypeExtent(stripe), "the extent in ints");
    equal(16, file.getTypeExtent(MPI.DOUBLE_INT), "the extent of a pair");
    stripe.free();
    equal(12 + 3 * 12, file.getByteOffset(3), "an offset after the filetype is freed");
    file.close();
  }

  private static void expectView(FileView expected, FileView found) {
    equal(expected.getDisp(), found.getDisp(), "the displacement");
    same(expected.getEType(), found.getEType(), "the etype");
    same(expected.getFileType(), found.getFileType(), "the filetype");
    same(expected.getDataRep(), found.getDataRep(), "the representation");
  }

  public void sizeChanges() throws Exception {
    byte[] start = {1, 2, 3, 4, 5};
    onFirst(() -> Files.write(path, start));
    File file = open(MPI.MODE_WRONLY);
    file.preallocate(2);
    same(start, contents(), "the file after a short preallocation");
    file.preallocate(1_500_000);
    same(Arrays.copyOf(start, 1_500_000), contents(), "the preallocated file");
    file.setSize(3);
    equal(3, file.getSize(), "the size");
    file.setSize(9);
    file.sync();
    same(Arrays.copyOf(Arrays.copyOf(start, 3), 9), contents(), "the lengthened file");
    file.close();
  }

  public void filesAreDeleted() throws Exception {
    File file = open(NEW | MPI.MODE_EXCL | MPI.MODE_DELETE_ON_CLOSE);
    expect(Files.exists(path), "the file is missing");
    file.close();
    expect(!Files.exists(path), "the file has outlived its closing");
    open(NEW).close();
    onFirst(() -> File.delete(name, MPI.INFO_NULL));
    fails(MPI.ERR_NO_SUCH_FILE, () -> File.delete(name));
  }

  public void offsetsPassFourGibibytes() throws Exception {
    long far = (5L << 30) - 4;
    File file = open(NEW);
    Datatype stripe = Shape.of(MPI.INT, 4).vector(1, 1, size).type();
    file.setView(far + 4 * rank, MPI.INT, stripe, "external32");
    long offset = 1L << 31;
    int[] own = {rank, size + rank};
    file.writeAtAll(0, own, 2, MPI.INT);
    file.seek(offset, MPI.SEEK_SET);
    file.writeAll(own, 2, MPI.INT);
    equal(offset + 2, file.getPosition(), "the position");
    equal(far + 4 * size * (offset + 2), file.getSize(), "the size");
    file.setView(0, MPI.BYTE, MPI.BYTE, "native");
    for (long place : new long[] {far, far + 4 * size * offset}) {
      ByteBuffer all = ByteBuffer.allocate(8 * size);
      file.readAt(place, all, 8 * size, MPI.BYTE);
      for (int i = 0; i < 2 * size; i++) {
        equal(i, all.getInt(), "an int from byte " + place);
      }
    }
    // The rounds of this write must leap over the gibibytes between its blocks.
    file.setView(4 * rank, MPI.INT, Shape.of(MPI.INT, 4).resized(1 << 30).type(), "native");
    file.writeAll(own, 2, MPI.INT);
    int[] back = new int[2];
    file.readAt(0, back, 2, MPI.INT);
    same(own, back, "the distant ints");
    file.close();
  }

  /** The windows of the file cut the rows. */
  public void matricesAreBuffers() throws Exception {
    Info info = new Info();
    info.set("cb_buffer_size", "20");
    File file = new File(world, name, NEW, info);
    int[][] rows = new int[5][];
    Arrays.setAll(rows, y -> IntStream.range(0, 3).map(x -> 3 * (y * size + rank) + x).toArray());
    Datatype row = Shape.of(MPI.INT, 4).vector(1, 3, 3 * size).type();
    file.setView(12 * rank, MPI.INT, row, "external32");
    file.writeAll(rows, 15, MPI.INT);
    ByteBuffer expected = ByteBuffer.allocate(60 * size);
    IntStream.range(0, 15 * size).forEach(expected::putInt);
    same(expected.array(), contents(), "the file");
    int[][] back = new int[5][3];
    file.readAtAll(0, back, 15, MPI.INT);
    same(rows, back, "the matrix");
    file.close();
  }

  /** The file reads and writes long direct buffers where they are. */
  public void longDirectBuffersNeedNoCopy() throws Exception {
    int count = 20_000;
    IntBuffer own = MPI.newIntBuffer(count + 1).slice(1, count);
    File file = open(NEW);
    for (int block : new int[] {2, count / 4}) {
      for (int i = 0; i < count; i++) {
        own.put(i, (i / block * size + rank) * block + i % block);
      }
      Datatype stripe = Shape.of(MPI.INT, 4).vector(1, block, block * size).type();
      file.setSize(0);
      file.setView(4 * block * rank, MPI.INT, stripe, "native");
      file.writeAll(own, count, MPI.INT);
      ByteBuffer expected = MPI.newByteBuffer(4 * count * size);
      IntStream.range(0, count * size).forEach(expected::putInt);
      expect(expected.flip().equals(ByteBuffer.wrap(contents())), "the file differs");
      IntBuffer back = MPI.newIntBuffer(count).put(count - 1, -1);
      equal(count - 1, file.readAtAll(1, back, count, MPI.INT).getCount(MPI.INT), "the count");
      expect(back.slice(0, count - 1).equals(own.slice(1, count - 1)), "the ints differ");
      equal(-1, back.get(count - 1), "the int past the end of the file");
    }
    file.close();
  }

  public void pairsLoseTheirPaddingInExternal32() throws Exception {
    File file = open(NEW);
    file.setView(0, MPI.DOUBLE_INT, MPI.DOUBLE_INT, "external32");
    equal(12, file.getTypeExtent(MPI.DOUBLE_INT), "the extent in the file");
    ByteBuffer pair = MPI.newByteBuffer(16).putDouble(rank + 0.5).putInt(rank);
    file.writeAtAll(rank, pair, 1, MPI.DOUBLE_INT);
    ByteBuffer expected = ByteBuffer.allocate(12 * size);
    for (int r = 0; r < size; r++) {
      expected.putDouble(r + 0.5).putInt(r);
    }
    same(expected.array(), contents(), "the file");
    file.close();
  }

  public void viewsForReadingMayOverlap() throws Exception {
    onFirst(() -> Files.write(path, new byte[] {0, 1, 2, 3, 4, 5}));
    File file = open(MPI.MODE_RDONLY);
    file.setAtomicity(true);
    Datatype twice = Shape.of(MPI.BYTE, 1).indexed(new int[] {0, 0, 1, 2}, 2).type();
    file.setView(0, MPI.BYTE, twice, "native");
    byte[] back = new byte[13];
    Arrays.fill(back, (byte) -1);
    equal(11, file.readAll(back, 13, MPI.BYTE).getCount(MPI.BYTE), "the count");
    same(new byte[] {0, 0, 1, 2, 2, 2, 3, 4, 4, 4, 5, -1, -1}, back, "the buffer");
    file.close();
  }
}
