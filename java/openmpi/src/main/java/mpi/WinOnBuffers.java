package mpi;

import java.nio.Buffer;

/**
 * The calls of {@link Win} in the forms that Open MPI declares for NIO buffers. Class files name
 * these, and each passes its arguments on to the form that takes arrays too.
 */
@SuppressWarnings({"checkstyle:MissingJavadocMethod", "checkstyle:JavadocMethod"})
abstract class WinOnBuffers {
  private Win self() {
    return (Win) this;
  }

  public void put(
      Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
      int targetCount, Datatype targetType) throws MPIException {
    self().put((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  public Request rPut(
      Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
      int targetCount, Datatype targetType) throws MPIException {
    return self().rPut(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  public void get(
      Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
      int targetCount, Datatype targetType) throws MPIException {
    self().get((Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  public Request rGet(
      Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
      int targetCount, Datatype targetType) throws MPIException {
    return self().rGet(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  public void accumulate(
      Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
      int targetCount, Datatype targetType, Op op) throws MPIException {
    self().accumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  public Request rAccumulate(
      Buffer origin, int orgCount, Datatype orgType, int targetRank, int targetDisp,
      int targetCount, Datatype targetType, Op op) throws MPIException {
    return self().rAccumulate(
        (Object) origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
  }

  public void getAccumulate(
      Buffer origin, int orgCount, Datatype orgType, Buffer result, int resCount, Datatype resType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    self().getAccumulate(
        (Object) origin, orgCount, orgType, (Object) result, resCount, resType, targetRank,
        targetDisp, targetCount, targetType, op);
  }

  public Request rGetAccumulate(
      Buffer origin, int orgCount, Datatype orgType, Buffer result, int resCount, Datatype resType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    return self().rGetAccumulate(
        (Object) origin, orgCount, orgType, (Object) result, resCount, resType, targetRank,
        targetDisp, targetCount, targetType, op);
  }

  public void fetchAndOp(
      Buffer origin, Buffer result, Datatype dataType, int targetRank, int targetDisp, Op op)
      throws MPIException {
    self().fetchAndOp((Object) origin, (Object) result, dataType, targetRank, targetDisp, op);
  }

  public void compareAndSwap(
      Buffer origin, Buffer compare, Buffer result, Datatype targetType, int targetRank,
      int targetDisp) throws MPIException {
    self().compareAndSwap(
        (Object) origin, (Object) compare, (Object) result, targetType, targetRank, targetDisp);
  }
}
