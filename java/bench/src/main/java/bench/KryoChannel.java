package bench;

import com.esotericsoftware.kryo.kryo5.Kryo;
import com.esotericsoftware.kryo.kryo5.io.Input;
import com.esotericsoftware.kryo.kryo5.io.Output;
import mpi.Intracomm;
import mpi.MPI;

/**
 * What a user would write to avoid MPI.OBJECT: Kryo's bytes as MPI.BYTE. Classes are registered and
 * buffers reused. Shared references are not tracked, which is Kryo's default and favours it.
 */
final class KryoChannel {
  private final Kryo kryo = new Kryo();
  private final Output output = new Output(1 << 12, -1);
  private final Input input;
  private final Intracomm team;
  private final int peer;

  /** All messages must be like {@code sample} in class and length. */
  KryoChannel(Intracomm team, int peer, Object[] sample) {
    this.team = team;
    this.peer = peer;
    kryo.register(sample[0].getClass());
    write(sample);
    input = new Input(new byte[output.position()]);
  }

  private void write(Object[] objects) {
    output.reset();
    for (Object object : objects) {
      kryo.writeClassAndObject(output, object);
    }
  }

  void send(Object[] objects) {
    write(objects);
    team.Send(output.getBuffer(), 0, output.position(), MPI.BYTE, peer, 0);
  }

  void receive(Object[] objects) {
    byte[] bytes = input.getBuffer();
    int length = team.Recv(bytes, 0, bytes.length, MPI.BYTE, peer, 0).Get_count(MPI.BYTE);
    input.setBuffer(bytes, 0, length);
    for (int i = 0; i < objects.length; i++) {
      objects[i] = kryo.readClassAndObject(input);
    }
  }
}
