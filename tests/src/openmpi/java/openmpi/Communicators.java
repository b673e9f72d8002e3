package openmpi;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.CartParms;
import mpi.Comm;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShiftParms;

/** Groups, communicators and topologies. */
public class Communicators extends Suite {
  public Communicators() throws MPIException {}

  private int[] worldRanks(Group group) throws MPIException {
    int[] own = IntStream.range(0, group.getSize()).toArray();
    return Group.translateRanks(group, own, world.getGroup());
  }

  private int[] withParity(int parity) {
    return IntStream.range(0, size).filter(it -> it % 2 == parity).toArray();
  }

  /** Checks that each way of copying gives a congruent communicator with traffic of its own. */
  private void checkCopies(Comm original, Comm... copies) throws MPIException {
    for (Comm copy : copies) {
      if (copy.getRequest() != null) {
        copy.getRequest().waitFor();
      }
      equal(original.getClass(), copy.getClass());
      equal(List.of(MPI.CONGRUENT, original.getTopology()),
          List.of(Comm.compare(original, copy), copy.getTopology()));
      copy.barrier();
      copy.free();
      check(copy.isNull(), "freed");
    }
  }

  public void groupsAreOrderedSets() throws Exception {
    Group all = world.getGroup();
    Group even = all.rangeIncl(new int[][] {{0, size - 1, 2}});
    Group odd = all.rangeExcl(new int[][] {{0, size - 1, 2}});
    equal(withParity(0), worldRanks(even));
    equal(withParity(1), worldRanks(odd));
    equal(rank % 2 == 0 ? rank / 2 : MPI.UNDEFINED, even.getRank());
    equal(size > 1 ? MPI.SIMILAR : MPI.IDENT, Group.compare(all, Group.union(odd, even)));
    equal(MPI.IDENT, Group.compare(MPI.GROUP_EMPTY, Group.intersection(odd, even)));
    equal(MPI.IDENT, Group.compare(Group.difference(all, odd), all.excl(withParity(1))));
    equal(MPI.UNEQUAL, Group.compare(odd, all.incl(new int[] {0})));
    equal(new int[] {MPI.UNDEFINED, MPI.PROC_NULL},
        Group.translateRanks(all, new int[] {0, MPI.PROC_NULL}, odd));
    fails(MPI.ERR_RANK, () -> all.incl(new int[] {size}));
    even.free();
    check(even.isNull(), "freed");
    fails(MPI.ERR_GROUP, even::getSize);
  }

  public void splitsOrderByKey() throws Exception {
    Intracomm half = world.split(rank % 2, -rank);
    equal(withParity(rank % 2).length - 1 - rank / 2, half.getRank());
    half.disconnect();
    Intracomm none = world.split(rank == 0 ? MPI.UNDEFINED : 7, 0);
    equal(rank == 0, none.isNull());
    if (rank == 0) {
      fails(MPI.ERR_COMM, none::getRank);
    }
    equal(true, fails(MPI.ERR_ARG, () -> world.split(-1, 0)).contains("the colour -1;"));
    Intracomm host = world.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL);
    int[] name = {MPI.getProcessorName().hashCode()};
    int[] names = new int[size];
    names[rank] = name[0];
    world.allReduce(null, names, size, MPI.INT, MPI.SUM);
    equal(IntStream.range(0, size).map(it -> size - 1 - it).filter(it -> names[it] == name[0])
        .toArray(), worldRanks(host.getGroup()));
    equal(rank == 0, world.splitType(rank == 0 ? MPI.UNDEFINED : 0, 0, MPI.INFO_NULL).isNull());
  }

  public void subsetsNeedOnlyTheirMembers() throws Exception {
    Group mine = world.getGroup().incl(withParity(rank % 2));
    equal(withParity(rank % 2), worldRanks(world.create(mine).getGroup()));
    check(world.create(MPI.GROUP_EMPTY).isNull(), "nobody is in the empty group");
    Group all = world.getGroup();
    FutureTask<Intracomm> other = new FutureTask<>(() -> world.createGroup(all, 2));
    new Thread(other).start();
    if (rank % 2 == 0) {
      Intracomm even = world.createGroup(mine, 1);
      int[] sum = new int[1];
      even.allReduce(new int[] {rank}, sum, 1, MPI.INT, MPI.SUM);
      equal(IntStream.of(withParity(0)).sum(), sum[0]);
    }
    other.get().barrier();
    equal(MPI.CONGRUENT, Comm.compare(world, other.get()));
  }

  public void copiesKeepAttributesAndHints() throws Exception {
    Comm comm = world;
    checkCopies(comm, comm.dup(), comm.clone(), comm.iDup(), comm.dupWithInfo(MPI.INFO_NULL));
    checkCopies(world, world.clone(), world.iDup(), world.dupWithInfo(MPI.INFO_NULL));
    Intracomm first = world.dup();
    equal(List.of("MPI_COMM_WORLD", ""), List.of(world.getName(), first.getName()));
    first.setName("first");
    equal("first", first.getName());
    int key = Comm.createKeyval();
    List<Integer> value = new ArrayList<>(List.of(1));
    first.setAttr(key, value);
    value.add(2);
    Info info = new Info();
    info.set("a", "1");
    first.setInfo(info);
    info.set("a", "2");
    equal(List.of(List.of(1), "1", "2"), List.of(first.dup().getAttr(key),
        first.dup().getInfo().get("a"), first.dupWithInfo(info).getInfo().get("a")));
    equal(null, first.split(0, 0).getAttr(key));
    throwsA(MPIException.class, () -> first.setAttr(key, new Object()));
    Comm.freeKeyval(key);
    equal(List.of(1), first.getAttr(key));
    first.deleteAttr(key);
    fails(MPI.ERR_KEYVAL, () -> first.getAttr(key));
    fails(MPI.ERR_KEYVAL, () -> world.deleteAttr(MPI.TAG_UB));
    equal(List.of(Integer.MAX_VALUE, MPI.PROC_NULL, size), List.of(
        world.getAttr(MPI.TAG_UB), world.getAttr(MPI.HOST), world.getAttr(MPI.UNIVERSE_SIZE)));
    check(first.getErrhandler() == MPI.ERRORS_RETURN, "an inherited handler");
    check(MPI.COMM_SELF.getErrhandler() == MPI.ERRORS_ARE_FATAL, "the default handler");
    first.callErrhandler(MPI.ERR_OTHER);
    fails(MPI.ERR_COMM, world::free);
  }

  public void intercommunicatorsJoinTwoGroups() throws Exception {
    check(Intercomm.getParent().isNull() && !world.isInter(), "no parent");
    if (size > 1) {
      int side = rank % 2;
      Intercomm inter = world.createIntercomm(world.split(side, 0), 0, 1 - side, 4);
      check(inter.isInter(), "inter");
      equal(withParity(1 - side), worldRanks(inter.getRemoteGroup()));
      equal(withParity(1 - side).length, inter.getRemoteSize());
      equal(IntStream.concat(IntStream.of(withParity(1)), IntStream.of(withParity(0))).toArray(),
          worldRanks(inter.merge(side == 0).getGroup()));
      checkCopies(
          inter, inter.dup(), inter.clone(), inter.iDup(), inter.dupWithInfo(MPI.INFO_NULL));
    }
  }

  public void gridsAreRowMajor() throws Exception {
    int[] dims = new int[2];
    CartComm.createDims(size, dims);
    boolean[] periods = {true, false};
    CartComm grid = world.createCart(dims, periods, true);
    int[] place = {rank / dims[1], rank % dims[1]};
    equal(place, grid.getCoords(rank));
    CartParms topo = grid.getTopo();
    equal(List.of(MPI.CART, rank, 2, dims[0], false, place[1]), List.of(grid.getTopology(),
        grid.getRank(place), topo.getDimCount(), topo.getDim(0), topo.getPeriod(1),
        topo.getCoord(1)));
    ShiftParms down = grid.shift(0, 1);
    equal(List.of((rank + size - dims[1]) % size, (rank + dims[1]) % size),
        List.of(down.getRankSource(), down.getRankDest()));
    equal(place[1] == 0 ? MPI.PROC_NULL : rank - 1, grid.shift(1, 1).getRankSource());
    equal(place[0], grid.sub(new boolean[] {true, false}).getRank());
    equal(rank == 0 ? 0 : MPI.UNDEFINED, grid.map(new int[] {1}, periods));
    equal(rank > 0, world.createCart(new int[] {1}, periods, false).isNull());
    equal(MPI.UNDEFINED, world.getTopology());
    fails(MPI.ERR_DIMS, () -> CartComm.createDims(7, new int[] {2, 0}));
    checkCopies(grid, grid.dup(), grid.clone(), grid.iDup(), grid.dupWithInfo(MPI.INFO_NULL));
  }

  public void graphsKeepTheirEdges() throws Exception {
    int[] index = IntStream.rangeClosed(1, size).toArray();
    int[] edges = IntStream.range(0, size).map(it -> (it + 1) % size).toArray();
    GraphComm ring = world.createGraph(index, edges, false);
    GraphParms whole = ring.getDims();
    equal(List.of(MPI.GRAPH, size, rank + 1, size, next, rank), List.of(ring.getTopology(),
        whole.getIndexCount(), whole.getIndex(rank), whole.getEdgeCount(), whole.getEdge(rank),
        ring.map(index, edges)));
    equal(new int[] {next}, ring.getNeighbors(rank));
    fails(MPI.ERR_TOPOLOGY, ring::getDistGraphNeighbors);
    checkCopies(ring, ring.dup(), ring.clone(), ring.iDup(), ring.dupWithInfo(MPI.INFO_NULL));
  }

  public void distributedGraphsReachBothEndsOfEachEdge() throws Exception {
    Info none = MPI.INFO_NULL;
    int[] from = {previous};
    int[] to = {next};
    // Each rank names the edge that starts at the next one.
    int[] beyond = {(next + 1) % size};
    int[] one = {1};
    List<GraphComm> rings = List.of(
        world.createDistGraph(to, one, beyond, new int[] {10 + next}, none, false),
        world.createDistGraphAdjacent(
            from, new int[] {10 + previous}, to, new int[] {10 + rank}, none, false),
        world.createDistGraph(to, one, beyond, none, false),
        world.createDistGraphAdjacent(from, to, none, false));
    for (GraphComm ring : rings) {
      DistGraphNeighbors edges = ring.getDistGraphNeighbors();
      equal(List.of(MPI.DIST_GRAPH, 1, 1, previous, next), List.of(ring.getTopology(),
          edges.getInDegree(), edges.getOutDegree(), edges.getSource(0), edges.getDestination(0)));
      equal(rings.indexOf(ring) < 2, edges.isWeighted());
      if (edges.isWeighted()) {
        equal(List.of(10 + previous, 10 + rank),
            List.of(edges.getSourceWeight(0), edges.getDestinationWeight(0)));
      }
      fails(MPI.ERR_TOPOLOGY, ring::getDims);
    }
    fails(MPI.ERR_RANK, () -> world.createDistGraph(new int[] {size}, one, to, none, false));
  }

  public void aJobGainsNoProcesses() throws Exception {
    Info none = MPI.INFO_NULL;
    for (Call call : List.<Call>of(
        Intracomm::openPort, () -> Intracomm.openPort(none), () -> Intracomm.closePort("p"),
        () -> world.accept("p", 0), () -> world.accept("p", none, 0),
        () -> world.connect("p", 0), () -> world.connect("p", none, 0),
        () -> Intracomm.publishName("s", "p"), () -> Intracomm.publishName("s", none, "p"),
        () -> Intracomm.unpublishName("s", "p"), () -> Intracomm.unpublishName("s", none, "p"),
        () -> Intracomm.lookupName("s"), () -> Intracomm.lookupName("s", none),
        () -> world.spawn("java", null, 1, none, 0, null),
        () -> world.spawnMultiple(null, null, null, null, 0, null))) {
      fails(MPI.ERR_UNSUPPORTED_OPERATION, call);
    }
  }

  public void hintsAreOrderedPairs() throws Exception {
    Info info = new Info();
    info.set("b", "1");
    info.set("a", "2");
    Info copy = info.dup();
    info.delete("b");
    equal(List.of(1, 2, "b", "2"),
        List.of(info.size(), copy.size(), copy.getKey(0), info.clone().get("a")));
    equal(null, info.get("b"));
    fails(MPI.ERR_INFO_NOKEY, () -> info.delete("b"));
    fails(MPI.ERR_INFO_KEY, () -> info.set("k".repeat(MPI.MAX_INFO_KEY), "v"));
    fails(MPI.ERR_INFO_VALUE, () -> info.set("k", ""));
    fails(MPI.ERR_ARG, () -> info.getKey(1));
    info.free();
    check(info.isNull() && MPI.INFO_NULL.isNull(), "null");
    fails(MPI.ERR_INFO, info::size);
    equal(List.of("openmpi.Suite", "" + size),
        List.of(MPI.INFO_ENV.get("command"), MPI.INFO_ENV.get("maxprocs")));
  }
}
