package programs.device;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import mpjdev.javampjdev.MPJDev;
import xdev.Device;
import xdev.ProcessID;

/** Runs the checks on three ranks, each in an Init/Finalize cycle of its own. */
public final class DeviceChecks {
  private DeviceChecks() {}

  /** Every public method of these classes is a check. */
  private static List<Method> checks() {
    return Stream.of(MessageChecks.class, OrderChecks.class, RequestChecks.class)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(method -> Modifier.isPublic(method.getModifiers()))
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }

  public static void main(String[] args) throws Exception {
    for (Method check : checks()) {
      Device device = MPJDev.init(args);
      Object rank = check.getDeclaringClass()
          .getDeclaredConstructor(Device.class, ProcessID[].class)
          .newInstance(device, device.init(args));
      check.invoke(rank);
      MPJDev.finish();
      Rank.expectFailure(device::id, "the device is not running");
      System.out.println("passed " + check.getName());
    }
    System.out.println("passed all " + checks().size());
  }
}
