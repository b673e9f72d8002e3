package programs.device;

import mpi.MPI;
import mpjdev.javampjdev.MPJDev;

/** Prints the device in use and the jar that the selector came from. */
public final class WhichDevice {
  private WhichDevice() {}

  public static void main(String[] args) {
    MPI.Init(args);
    System.out.println(MPJDev.dev.getClass().getName() + " chosen by "
        + MPJDev.class.getProtectionDomain().getCodeSource().getLocation());
    MPI.Finalize();
  }
}
