package mpi;

import java.nio.Buffer;

/**
 * The calls of {@link Comm} in the forms that Open MPI declares for NIO buffers. Class files name
 * these, and each passes its arguments on to the form that takes arrays too.
 */
@SuppressWarnings({"checkstyle:MissingJavadocMethod", "checkstyle:JavadocMethod"})
abstract class CommOnBuffers {
  private Comm self() {
    return (Comm) this;
  }

  public Request iSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().iSend((Object) buf, count, type, dest, tag);
  }

  public Request isSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().isSend((Object) buf, count, type, dest, tag);
  }

  public Request irSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().irSend((Object) buf, count, type, dest, tag);
  }

  public Request ibSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().ibSend((Object) buf, count, type, dest, tag);
  }

  public Prequest sendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().sendInit((Object) buf, count, type, dest, tag);
  }

  public Prequest sSendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().sSendInit((Object) buf, count, type, dest, tag);
  }

  public Prequest rSendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().rSendInit((Object) buf, count, type, dest, tag);
  }

  public Prequest bSendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return self().bSendInit((Object) buf, count, type, dest, tag);
  }

  public Request iRecv(
      Buffer buf, int count, Datatype type, int source, int tag) throws MPIException {
    return self().iRecv((Object) buf, count, type, source, tag);
  }

  public Prequest recvInit(
      Buffer buf, int count, Datatype type, int source, int tag) throws MPIException {
    return self().recvInit((Object) buf, count, type, source, tag);
  }

  public Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return self().iBcast((Object) buf, count, type, root);
  }

  public Request iGather(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount,
      Datatype recvtype, int root) throws MPIException {
    return self().iGather(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
  }

  public Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return self().iGather((Object) buf, count, type, root);
  }

  public Request iGatherv(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype, int root) throws MPIException {
    return self().iGatherv(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, rdispls, recvtype,
        root);
  }

  public Request iGatherv(
      Buffer buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
    return self().iGatherv((Object) buf, counts, displs, type, root);
  }

  public Request iGatherv(
      Buffer sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
    return self().iGatherv((Object) sendbuf, sendcount, sendtype, root);
  }

  public Request iScatter(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount,
      Datatype recvtype, int root) throws MPIException {
    return self().iScatter(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
  }

  public Request iScatter(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return self().iScatter((Object) buf, count, type, root);
  }

  public Request iScatterv(
      Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Buffer recvbuf,
      int recvcount, Datatype recvtype, int root) throws MPIException {
    return self().iScatterv(
        (Object) sendbuf, sendcounts, sdispls, sendtype, (Object) recvbuf, recvcount, recvtype,
        root);
  }

  public Request iScatterv(
      Buffer buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
    return self().iScatterv((Object) buf, counts, displs, type, root);
  }

  public Request iScatterv(
      Buffer recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
    return self().iScatterv((Object) recvbuf, recvcount, recvtype, root);
  }

  public Request iAllGather(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return self().iAllGather(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  public Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return self().iAllGather((Object) buf, count, type);
  }

  public Request iAllGatherv(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype) throws MPIException {
    return self().iAllGatherv(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, rdispls, recvtype);
  }

  public Request iAllGatherv(
      Buffer buf, int[] counts, int[] displs, Datatype type) throws MPIException {
    return self().iAllGatherv((Object) buf, counts, displs, type);
  }

  public Request iAllToAll(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return self().iAllToAll(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  public Request iAllToAllv(
      Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Buffer recvbuf,
      int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
    return self().iAllToAllv(
        (Object) sendbuf, sendcounts, sdispls, sendtype, (Object) recvbuf, recvcounts, rdispls,
        recvtype);
  }

  public void allToAllw(
      Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes, Buffer recvbuf,
      int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
    self().allToAllw(
        (Object) sendbuf, sendcounts, sdispls, sendtypes, (Object) recvbuf, recvcounts, rdispls,
        recvtypes);
  }

  public Request iAllToAllw(
      Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes, Buffer recvbuf,
      int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
    return self().iAllToAllw(
        (Object) sendbuf, sendcounts, sdispls, sendtypes, (Object) recvbuf, recvcounts, rdispls,
        recvtypes);
  }

  public Request iNeighborAllGather(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return self().iNeighborAllGather(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  public Request iNeighborAllGatherv(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype) throws MPIException {
    return self().iNeighborAllGatherv(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, rdispls, recvtype);
  }

  public Request iNeighborAllToAll(
      Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return self().iNeighborAllToAll(
        (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
  }

  public Request iNeighborAllToAllv(
      Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Buffer recvbuf,
      int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
    return self().iNeighborAllToAllv(
        (Object) sendbuf, sendcounts, sdispls, sendtype, (Object) recvbuf, recvcounts, rdispls,
        recvtype);
  }

  public Request iReduce(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return self().iReduce((Object) sendbuf, (Object) recvbuf, count, type, op, root);
  }

  public Request iReduce(
      Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
    return self().iReduce((Object) buf, count, type, op, root);
  }

  public Request iAllReduce(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
    return self().iAllReduce((Object) sendbuf, (Object) recvbuf, count, type, op);
  }

  public Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return self().iAllReduce((Object) buf, count, type, op);
  }

  public Request iReduceScatter(
      Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return self().iReduceScatter((Object) sendbuf, (Object) recvbuf, recvcounts, type, op);
  }

  public Request iReduceScatter(
      Buffer buf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return self().iReduceScatter((Object) buf, recvcounts, type, op);
  }

  public Request iReduceScatterBlock(
      Buffer sendbuf, Buffer recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return self().iReduceScatterBlock((Object) sendbuf, (Object) recvbuf, recvcount, type, op);
  }

  public Request iReduceScatterBlock(
      Buffer buf, int recvcount, Datatype type, Op op) throws MPIException {
    return self().iReduceScatterBlock((Object) buf, recvcount, type, op);
  }
}
