package sysvdev.codec;

import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.util.Collection;
import java.util.Map;
import sysvdev.engine.MessagingException;

/** Says why objects could not be written or read, and what the program can do about it. */
final class Failures {
  private Failures() {}

  static MessagingException ofWriting(Throwable cause) {
    if (cause instanceof MessagingException explained) {
      return explained;
    } else if (cause instanceof NotSerializableException && cause.getMessage() != null) {
      // With sun.io.serialization.extendedDebugInfo, the path to the object follows the name.
      String name = cause.getMessage().split("\n", 2)[0];
      return failure("an object of class " + name + " cannot be sent" + remedyFor(name), cause);
    } else if (cause instanceof StackOverflowError) {
      return failure(
          "the objects are linked too deeply to serialize; use an array, or raise -Xss", cause);
    }
    return failure("the objects cannot be serialized: " + cause, cause);
  }

  private static String remedyFor(String name) {
    String orTransient = ", or make the field that holds it transient";
    if (name.contains("$$Lambda")) {
      return "; give the lambda an interface that extends java.io.Serializable" + orTransient;
    }
    Class<?> type = libraryClass(name);
    if (type == null) {
      return "; let the class implement java.io.Serializable" + orTransient
          + " (an inner class holds its outer object unless it is static)";
    }
    String remedy = "send the values that it holds";
    if (Collection.class.isAssignableFrom(type)) {
      remedy = "send a copy such as new ArrayList<>(it) or new HashSet<>(it)";
    } else if (Map.class.isAssignableFrom(type)) {
      remedy = "send a copy such as new HashMap<>(it)";
    } else if (Map.Entry.class.isAssignableFrom(type)) {
      remedy = "send a copy such as new AbstractMap.SimpleEntry<>(it)";
    }
    return ", since that class is not Serializable; " + remedy + orTransient;
  }

  /** Returns the class if it is the JDK's or this library's, which a program cannot change. */
  private static Class<?> libraryClass(String name) {
    Class<?> type = Loaders.findInLibrary(name);
    return type != null && (Loaders.isJdk(type.getClassLoader()) || Loaders.isLibrary(type))
        ? type
        : null;
  }

  static MessagingException ofReading(Throwable cause) {
    String invalid = cause instanceof InvalidClassException ? "" + cause.getMessage() : "";
    String message = "the objects cannot be deserialized: " + cause;
    if (cause instanceof ClassNotFoundException) {
      message = "the message holds an object of class " + cause.getMessage()
          + ", which this rank cannot load; put the class on every rank's class path";
    } else if (cause instanceof StackOverflowError) {
      message = "the objects are linked too deeply to deserialize; use an array, or raise -Xss";
    } else if (invalid.contains("filter status")) {
      message = "the serial filter refused an object (" + invalid
          + "); allow it in jdk.serialFilter if it is expected";
    } else if (invalid.contains("incompatible")) {
      message = "the sender has another version of a class (" + invalid
          + "); give every rank the same class files";
    } else if (invalid.contains("no valid constructor")) {
      message += "; add a constructor without parameters: a public one if the class is"
          + " Externalizable, and else one in its first superclass that is not Serializable";
    }
    return failure(message, cause);
  }

  private static MessagingException failure(String message, Throwable cause) {
    MessagingException failure = new MessagingException(message);
    failure.initCause(cause);
    return failure;
  }
}
