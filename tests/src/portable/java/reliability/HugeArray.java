package reliability;

import java.util.Arrays;
import mpi.MPI;

/** Sends one array to rank 1 and broadcasts it back: {@code HugeArray MIB}. */
public final class HugeArray {
  private HugeArray() {}

  public static void main(String[] args) {
    double[] data = new double[Integer.parseInt(MPI.Init(args)[0]) << 17];
    if (MPI.COMM_WORLD.Rank() == 0) {
      Arrays.setAll(data, i -> i + 0.5);
      MPI.COMM_WORLD.Send(data, 0, data.length, MPI.DOUBLE, 1, 0);
      Arrays.fill(data, 0);
    } else {
      int count = MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.DOUBLE, 0, 0).Get_count(MPI.DOUBLE);
      Payload.expect(data.length, count, "the count");
    }
    MPI.COMM_WORLD.Bcast(data, 0, data.length, MPI.DOUBLE, 1);
    for (int i = 0; i < data.length; i++) {
      Payload.expect(Double.doubleToLongBits(i + 0.5), Double.doubleToLongBits(data[i]), "a value");
    }
    System.out.println(8L * data.length + " bytes intact");
    MPI.Finalize();
  }
}
