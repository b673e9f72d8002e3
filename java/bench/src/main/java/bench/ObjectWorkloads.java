package bench;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;

/** Ping-pongs of objects, in which both ranks serialise and deserialise. */
final class ObjectWorkloads {
  static final Set<String> NAMES = Set.of("strings", "map", "records", "rows");
  private static final int ROW_DOUBLES = 100;

  /** Public, so that Kryo can reach its constructor. */
  public record Task(int id, double weight, String name) implements Serializable {}

  private ObjectWorkloads() {}

  /** A message holds {@code items} strings, entries of one map, records or rows of doubles. */
  static Workload create(Intracomm team, String name, int items, boolean throughKryo) {
    Object[] out = objects(name, items);
    Object[] in = Arrays.copyOf(out, out.length);
    Arrays.fill(in, null);
    int peer = 1 - team.Rank();
    Object[] sent = team.Rank() == 0 ? out : in;
    Runnable send = () -> team.Send(sent, 0, sent.length, MPI.OBJECT, peer, 0);
    Runnable receive = () -> team.Recv(in, 0, in.length, MPI.OBJECT, peer, 0);
    if (throughKryo) {
      KryoChannel channel = new KryoChannel(team, peer, out);
      send = () -> channel.send(sent);
      receive = () -> channel.receive(in);
    }
    Runnable first = team.Rank() == 0 ? send : receive;
    Runnable second = team.Rank() == 0 ? receive : send;
    Runnable step = () -> {
      first.run();
      second.run();
    };
    return new Workload(step, () -> Arrays.deepHashCode(in));
  }

  private static Object[] objects(String name, int items) {
    IntStream ids = IntStream.range(0, items);
    return switch (name) {
      case "strings" -> ids.mapToObj(id -> "line " + id + " of a text").toArray(String[]::new);
      case "records" -> ids.mapToObj(id -> new Task(id, id / 4.0, "t" + id)).toArray(Task[]::new);
      case "rows" -> ids.mapToObj(ObjectWorkloads::row).toArray(double[][]::new);
      default -> {
        Map<String, Integer> map = new HashMap<>();
        ids.forEach(id -> map.put("word" + id, 31 * id));
        yield new Object[] {map};
      }
    };
  }

  private static double[] row(int id) {
    return IntStream.range(0, ROW_DOUBLES).mapToDouble(column -> id + column / 7.0).toArray();
  }
}
