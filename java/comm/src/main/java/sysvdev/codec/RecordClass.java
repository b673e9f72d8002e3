package sysvdev.codec;

import java.io.InvalidObjectException;
import java.io.Serializable;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Set;

/**
 * A class of records that needs no stream. A stream too only reads a record's fields and calls its
 * canonical constructor, unless the class has hooks or a version of its own.
 */
final class RecordClass {
  private static final Set<String> HOOKS = Set.of("writeReplace", "readResolve");

  private static final ClassValue<RecordClass> OF =
      new ClassValue<>() {
        @Override
        protected RecordClass computeValue(Class<?> type) {
          try {
            return type.isRecord() && Serializable.class.isAssignableFrom(type)
                ? new RecordClass(type)
                : null;
          } catch (ReflectiveOperationException | SecurityException e) {
            return null;
          }
        }
      };

  final Class<?> type;

  /** In the order of the components, as are the indices of their types in {@link Format#BASES}. */
  final Field[] fields;

  final int[] bases;

  /** The text of a {@link RecordDescriptor}. */
  final String description;

  /** Whether a sender may do without a stream. */
  final boolean isPlain;

  private final Constructor<?> constructor;

  private RecordClass(Class<?> type) throws ReflectiveOperationException {
    this.type = type;
    RecordComponent[] components = type.getRecordComponents();
    fields = new Field[components.length];
    bases = new int[components.length];
    Class<?>[] types = new Class<?>[components.length];
    for (int i = 0; i < types.length; i++) {
      fields[i] = type.getDeclaredField(components[i].getName());
      types[i] = fields[i].getType();
      bases[i] = types[i].isPrimitive() ? Format.baseOf(types[i]) : Format.OBJECT;
    }
    constructor = type.getDeclaredConstructor(types);
    boolean isOpen = constructor.trySetAccessible();
    if (isOpen) {
      AccessibleObject.setAccessible(fields, true);
    }
    boolean isCustom = false;
    for (Method method : type.getDeclaredMethods()) {
      isCustom |= HOOKS.contains(method.getName());
    }
    for (Field field : type.getDeclaredFields()) {
      isCustom |= field.getName().equals("serialVersionUID");
    }
    isPlain = isOpen && !isCustom;
    description = RecordDescriptor.describe(type, fields, bases);
  }

  /** Returns null unless the class is that of serializable records. */
  static RecordClass of(Class<?> type) {
    return OF.get(type);
  }

  Object component(Object record, int index) {
    try {
      return fields[index].get(record);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  Object create(Object[] components) throws InvalidObjectException {
    try {
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      if (cause instanceof Error error) {
        throw error;
      }
      InvalidObjectException refusal = new InvalidObjectException(cause.getMessage());
      refusal.initCause(cause);
      throw refusal;
    }
  }
}
