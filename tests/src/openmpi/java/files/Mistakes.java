package files;

import java.nio.IntBuffer;
import java.nio.file.Files;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/** Errors have their classes, reach all ranks of a collective, and leave the file usable. */
public class Mistakes extends FileChecks {
  private final int[] two = {1, 2};
  private final boolean isLast = rank == size - 1;

  public void openingFails() throws Exception {
    for (int mode : new int[] {
      0, MPI.MODE_CREATE, MPI.MODE_RDONLY | MPI.MODE_RDWR, MPI.MODE_RDONLY | MPI.MODE_CREATE,
      MPI.MODE_RDONLY | MPI.MODE_EXCL, NEW | MPI.MODE_SEQUENTIAL, NEW | 1 << 20
    }) {
      fails(MPI.ERR_AMODE, () -> open(isLast ? mode : NEW));
    }
    String text = fails(MPI.ERR_NO_SUCH_FILE, () -> open(MPI.MODE_RDWR));
    expect(text.contains(name) && text.contains("MODE_CREATE"), text);
    fails(MPI.ERR_NO_SUCH_FILE, () -> new File(world, name + "/deeper", NEW));
    for (String bad : new String[] {null, "a\0b", path.getParent().toString(), "x".repeat(999)}) {
      fails(MPI.ERR_BAD_FILE, () -> new File(world, bad, NEW));
    }
    fails(MPI.ERR_BAD_FILE, () -> File.delete(path.getParent().toString()));
    fails(MPI.ERR_COMM, () -> new File(world.split(MPI.UNDEFINED, 0), name, NEW));
    onFirst(() -> Files.createFile(path));
    fails(MPI.ERR_FILE_EXISTS, () -> open(NEW | MPI.MODE_EXCL));
    fails(MPI.ERR_NO_SUCH_FILE, () -> new File(world, isLast ? name + 2 : name, MPI.MODE_RDWR));
  }

  public void modesAreKept() throws Exception {
    File out = open(MPI.MODE_CREATE | MPI.MODE_WRONLY);
    fails(MPI.ERR_ACCESS, () -> out.read(two, 2, MPI.INT));
    fails(MPI.ERR_ACCESS, () -> out.readOrdered(two, 2, MPI.INT));
    out.close();
    File in = open(MPI.MODE_RDONLY);
    fails(MPI.ERR_READ_ONLY, () -> in.writeAll(two, 2, MPI.INT));
    fails(MPI.ERR_READ_ONLY, () -> in.writeShared(two, 2, MPI.INT));
    fails(MPI.ERR_READ_ONLY, () -> in.setSize(1));
    equal(0, in.getPosition() + in.getPositionShared(), "the pointers after refusals");
    in.close();
    fails(MPI.ERR_FILE, in::getSize);
    fails(MPI.ERR_FILE, in::close);
  }

  public void oneRanksMistakeFailsAll() throws Exception {
    File file = open(NEW);
    fails(MPI.ERR_COUNT, () -> file.writeAll(two, isLast ? -1 : 0, MPI.INT));
    fails(MPI.ERR_BUFFER, () -> file.writeOrdered(two, isLast ? 3 : 2, MPI.INT));
    fails(MPI.ERR_TYPE, () -> file.readAtAll(0, two, 2, isLast ? null : MPI.INT));
    fails(MPI.ERR_ARG, () -> file.writeAtAll(isLast ? -1 : 0, two, 2, MPI.INT));
    IntBuffer direct = MPI.newIntBuffer(2);
    fails(MPI.ERR_ARG, () -> file.iWriteAtAll(isLast ? -1 : 0, direct, 2, MPI.INT).waitFor());
    fails(MPI.ERR_UNSUPPORTED_DATAREP,
        () -> file.setView(0, MPI.INT, MPI.INT, isLast ? "xdr" : "native"));
    equal(0, file.getSize() + file.getPositionShared(), "the size and the shared pointer");
    file.writeAtAll(8 * rank, two, 2, MPI.INT);
    equal(8L * size, file.getSize(), "the size");
    file.close();
  }

  public void ranksMustAgree() throws Exception {
    if (size == 1) {
      return;
    }
    fails(MPI.ERR_NOT_SAME, () -> open(isLast ? NEW : MPI.MODE_RDWR));
    File file = open(NEW);
    fails(MPI.ERR_NOT_SAME, () -> file.setSize(rank));
    fails(MPI.ERR_NOT_SAME, () -> file.setAtomicity(isLast));
    fails(MPI.ERR_NOT_SAME, () -> file.seekShared(rank, MPI.SEEK_SET));
    fails(MPI.ERR_NOT_SAME, () -> file.setView(0, isLast ? MPI.INT : MPI.BYTE, MPI.INT, "native"));
    fails(MPI.ERR_NOT_SAME, isLast ? file::sync : () -> file.writeAll(two, 2, MPI.INT));
    fails(MPI.ERR_NOT_SAME, isLast ? file::close : () -> file.writeAll(two, 2, MPI.INT));
    file.close();
  }

  public void argumentsAreChecked() throws Exception {
    File file = open(NEW);
    Shape one = Shape.of(MPI.INT, 4);
    for (Datatype bad : new Datatype[] {
      MPI.SHORT, one.indexed(new int[] {1, 0}, 2).type(), one.indexed(new int[] {-1}, 2).type(),
      one.resized(0).type()
    }) {
      fails(MPI.ERR_TYPE, () -> file.setView(0, MPI.INT, bad, "native"));
    }
    fails(MPI.ERR_ARG, () -> file.setView(-4, MPI.INT, MPI.INT, "native"));
    fails(MPI.ERR_ARG, () -> file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native"));
    file.setView(0, MPI.INT, MPI.INT, "native");
    fails(MPI.ERR_TYPE, () -> file.write(two, 3, MPI.SHORT));
    fails(MPI.ERR_BUFFER, () -> file.read(IntBuffer.wrap(two).asReadOnlyBuffer(), 2, MPI.INT));
    fails(MPI.ERR_ARG, () -> file.writeAt(Long.MAX_VALUE, two, 2, MPI.INT));
    fails(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_CUR));
    fails(MPI.ERR_ARG, () -> file.seek(0, 0));
    fails(MPI.ERR_ARG, () -> file.seekShared(-1, MPI.SEEK_END));
    fails(MPI.ERR_ARG, () -> file.getByteOffset(-1));
    fails(MPI.ERR_ARG, () -> file.preallocate(-1));
    fails(MPI.ERR_IO, () -> file.readAllEnd(two));
    file.writeAllBegin(two, 2, MPI.INT);
    fails(MPI.ERR_IO, () -> file.writeAllBegin(two, 2, MPI.INT));
    fails(MPI.ERR_IO, () -> file.writeAtAllEnd(two));
    equal(2, file.writeAllEnd(two).getCount(MPI.INT), "the count");
    file.close();
  }

  public void errorsReturnByDefault() throws Exception {
    File file = open(NEW);
    same(MPI.ERRORS_RETURN, file.getErrhandler(), "the handler");
    file.callErrhandler(MPI.ERR_IO);
    file.setErrhandler(MPI.ERRORS_ARE_FATAL);
    same(MPI.ERRORS_ARE_FATAL, file.getErrhandler(), "the handler");
    file.close();
  }
}
