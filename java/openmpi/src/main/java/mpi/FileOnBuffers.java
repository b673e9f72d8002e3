package mpi;

import java.nio.Buffer;

/**
 * The calls of {@link File} in the forms that Open MPI declares for NIO buffers. Class files name
 * these, and each passes its arguments on to the form that takes arrays too.
 */
@SuppressWarnings({"checkstyle:MissingJavadocMethod", "checkstyle:JavadocMethod"})
abstract class FileOnBuffers {
  private File self() {
    return (File) this;
  }

  public Request iReadAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return self().iReadAt(offset, (Object) buf, count, type);
  }

  public Request iReadAtAll(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return self().iReadAtAll(offset, (Object) buf, count, type);
  }

  public Request iRead(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iRead((Object) buf, count, type);
  }

  public Request iReadAll(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iReadAll((Object) buf, count, type);
  }

  public Request iReadShared(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iReadShared((Object) buf, count, type);
  }

  public Request iWriteAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return self().iWriteAt(offset, (Object) buf, count, type);
  }

  public Request iWriteAtAll(
      long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return self().iWriteAtAll(offset, (Object) buf, count, type);
  }

  public Request iWrite(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iWrite((Object) buf, count, type);
  }

  public Request iWriteAll(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iWriteAll((Object) buf, count, type);
  }

  public Request iWriteShared(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iWriteShared((Object) buf, count, type);
  }
}
