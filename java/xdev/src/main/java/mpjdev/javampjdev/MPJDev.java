package mpjdev.javampjdev;

import java.util.UUID;
import mpjdev.MPJDevException;
import xdev.Device;
import xdev.ProcessID;
import xdev.sysvdev.SysVDevice;

/**
 * Picks the device by name. MPJ Express's own class of this name knows a fixed list, so this one
 * stands in for it from an earlier place on the class path, and adds {@code sysvdev}.
 */
public final class MPJDev {
  /** The communicator of all ranks, after {@link #init}. */
  public static Comm WORLD;

  /** The device in use. One that is stored here before {@link #init} overrides the name. */
  public static Device dev;

  private MPJDev() {}

  /**
   * Starts a device and builds {@link #WORLD} on it.
   *
   * @param args the rank, a word for the device, the device's name, and the program's arguments
   */
  public static Device init(String[] args) {
    if (args.length < 3) {
      throw new MPJDevException("the arguments must begin with RANK NP DEVICE, but there are only "
          + args.length + "; pass those of main to MPI.Init");
    }
    Device device = select(args[2]);
    ProcessID[] ids = device.init(args);
    ProcessID self = device.id();
    WORLD = new Comm(device, new Group(ids, self, indexOf(self.uuid(), ids)));
    return device;
  }

  /** Returns the bytes that the device wants before a message to send. */
  public static int getSendOverhead() {
    return started().getSendOverhead();
  }

  /** Returns the bytes that the device wants before a message to receive. */
  public static int getRecvOverhead() {
    return started().getRecvOverhead();
  }

  /** Stops the device. The next {@link #init} makes another. */
  public static void finish() {
    try {
      started().finish();
    } finally {
      dev = null;
    }
  }

  private static synchronized Device select(String name) {
    if (dev == null) {
      dev = switch (name) {
        case "sysvdev" -> new SysVDevice();
        case "niodev" -> stock("xdev.niodev.NIODevice");
        case "smpdev" -> stock("xdev.smpdev.SMPDevice");
        case "hybdev" -> stock("xdev.hybdev.HYBDevice");
        case "mxdev" -> stock("xdev.mxdev.MXDevice");
        default -> throw new MPJDevException("there is no device \"" + name
            + "\"; the third argument must be sysvdev, niodev, smpdev, hybdev or mxdev");
      };
    }
    return dev;
  }

  /** By reflection, because no single jar of MPJ Express holds them all. */
  private static Device stock(String className) {
    try {
      return (Device) Class.forName(className).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new MPJDevException(e);
    }
  }

  private static Device started() {
    Device device = dev;
    if (device == null) {
      throw new MPJDevException("no device is running; call MPI.Init first");
    }
    return device;
  }

  private static int indexOf(UUID id, ProcessID[] ids) {
    int index = ids.length - 1;
    while (index >= 0 && !ids[index].uuid().equals(id)) {
      index--;
    }
    return index;
  }
}
