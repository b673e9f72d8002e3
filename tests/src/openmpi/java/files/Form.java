package files;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.File;
import mpi.MPIException;
import mpi.Status;

/** The ways to read and write in which each rank says where. */
enum Form {
  AT, AT_ALL, I_AT, I_AT_ALL, SPLIT_AT, OWN, OWN_ALL, I_OWN, I_OWN_ALL, SPLIT_OWN;

  boolean movesPointer() {
    return compareTo(OWN) >= 0;
  }

  Status write(File file, long at, ByteBuffer data, int count, Datatype type) throws MPIException {
    return switch (this) {
      case AT -> file.writeAt(at, data, count, type);
      case AT_ALL -> file.writeAtAll(at, data, count, type);
      case I_AT -> file.iWriteAt(at, data, count, type).waitStatus();
      case I_AT_ALL -> file.iWriteAtAll(at, data, count, type).waitStatus();
      case SPLIT_AT -> {
        file.writeAtAllBegin(at, data, count, type);
        yield file.writeAtAllEnd(data);
      }
      case OWN -> file.write(data, count, type);
      case OWN_ALL -> file.writeAll(data, count, type);
      case I_OWN -> file.iWrite(data, count, type).waitStatus();
      case I_OWN_ALL -> file.iWriteAll(data, count, type).waitStatus();
      case SPLIT_OWN -> {
        file.writeAllBegin(data, count, type);
        yield file.writeAllEnd(data);
      }
    };
  }

  Status read(File file, long at, ByteBuffer data, int count, Datatype type) throws MPIException {
    return switch (this) {
      case AT -> file.readAt(at, data, count, type);
      case AT_ALL -> file.readAtAll(at, data, count, type);
      case I_AT -> file.iReadAt(at, data, count, type).waitStatus();
      case I_AT_ALL -> file.iReadAtAll(at, data, count, type).waitStatus();
      case SPLIT_AT -> {
        file.readAtAllBegin(at, data, count, type);
        yield file.readAtAllEnd(data);
      }
      case OWN -> file.read(data, count, type);
      case OWN_ALL -> file.readAll(data, count, type);
      case I_OWN -> file.iRead(data, count, type).waitStatus();
      case I_OWN_ALL -> file.iReadAll(data, count, type).waitStatus();
      case SPLIT_OWN -> {
        file.readAllBegin(data, count, type);
        yield file.readAllEnd(data);
      }
    };
  }
}
